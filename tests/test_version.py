import tomllib

import c45fast


def test_the_version_is_the_projects(request):
    declared = tomllib.loads((request.config.rootpath / "pyproject.toml").read_text("utf-8"))
    assert c45fast.__version__ == declared["project"]["version"]
