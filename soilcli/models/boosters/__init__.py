"""Boosted trees by XGBoost, LightGBM and CatBoost, stored so that they need none of them."""
