"""A fit put to work: alarms for new rows, a table rebuilt from its scores, and a model for a later file."""

from kpca_lab.uses.model import Applied, Model, model_of, rebuilt_table
from kpca_lab.uses.model_file import load_model, model_bytes
from kpca_lab.uses.monitoring import Monitor, monitor

__all__ = ["Applied", "Model", "Monitor", "load_model", "model_bytes", "model_of", "monitor", "rebuilt_table"]
