"""An equation that the user gives, with constants fitted on request."""
