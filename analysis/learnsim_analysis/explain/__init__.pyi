from .processes import explain as explain
