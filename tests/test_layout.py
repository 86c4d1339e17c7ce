"""How the package is put together. import-linter checks the order of its layers."""

import graphlib

import pytest

pytestmark = pytest.mark.no_box


def test_no_module_imports_itself_through_others():
    # The second pass collects this file without the linters' packages.
    import grimp

    graph = grimp.build_graph("omabox", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 300
