from learnsim_analysis import explain, plots, report


def test_every_public_function_that_shows_a_run_has_an_example():
    public = {
        name: getattr(package, name) for package in (explain, plots, report) for name in package.__all__
    }
    assert [name for name, function in public.items() if ">>>" not in function.__doc__] == []
