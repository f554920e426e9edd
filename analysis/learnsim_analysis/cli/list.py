from learnsim_analysis.cli.terminal import show


def list() -> None:
    """List the shipped scenarios and studies."""
    from learnsim.scenario.document.files import read_document, shipped, shipped_studies
    from learnsim_analysis.text.layout import glossary, spaced

    studies = {name: read_document(path).get("description", "") for name, path in shipped_studies().items()}
    show(spaced([glossary("Scenarios, for run", shipped()), glossary("Studies, for sweep", studies)]))
