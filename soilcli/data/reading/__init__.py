"""The one reader of laboratory tables: text files and workbooks, as people save them."""
