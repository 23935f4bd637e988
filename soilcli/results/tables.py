"""Every result table: the definitions in this package's modules, in the order of writing."""

from soilcli.results import data, inputs, models, published, scores
from soilcli.results.definition import ResultTable

TABLES = {
    table.name: table
    for module in (data, scores, models, inputs, published)
    for table in vars(module).values()
    if isinstance(table, ResultTable)
}
