"""Every result table: the definitions in this package's modules, in the order of writing."""

from soilcli.results import conclusions, data, inputs, models, published, scores
from soilcli.results.definition import ResultTable

TABLES = {
    table.name: table
    for module in (data, scores, conclusions, models, inputs, published)
    for table in vars(module).values()
    if isinstance(table, ResultTable)
}
