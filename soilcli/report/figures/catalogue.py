"""Which figures a run has, in families that each read their own share of the run folder."""

from soilcli.folder.run import Run
from soilcli.render.items import SavedFigure
from soilcli.report.figures.data import draw_data
from soilcli.report.figures.effects import draw_effects
from soilcli.report.figures.fit import draw_fit
from soilcli.report.figures.inputs import draw_curves, draw_importance
from soilcli.report.figures.search import draw_convergence, draw_front, draw_sweeps
from soilcli.report.figures.shap import draw_shap
from soilcli.report.figures.taylor import draw_taylor
from soilcli.report.figures.tree import draw_trees
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView

_OF_A_TARGET = {
    "fit": (draw_fit, draw_taylor),
    "effects": (draw_effects,),
    "shap": (draw_shap,),
    "model": (draw_sweeps, draw_convergence, draw_front, draw_trees, draw_importance, draw_curves),
}


def draw(family: str, run: Run, targets: list[str], every_model: bool) -> list[SavedFigure]:
    """Draw the `data` figures of targets that share their rows, or another family for one."""
    group = [TargetView(run, target, every_model) for target in targets]
    folder = group[0].about.folder
    if family == "data":
        writer = FigureWriter(run, folder if len(group) < len(run.record.targets) else "")
        writer.target = targets[0] if writer.suffix and len(group) == 1 else None
        draw_data(group, writer)
    else:
        writer = FigureWriter(run, folder, targets[0])
        for draw_one in _OF_A_TARGET[family]:
            draw_one(group[0], writer)
    return writer.figures
