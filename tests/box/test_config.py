import pytest


@pytest.fixture
def file(host):
    path = host.home / ".config/omabox/config.toml"
    path.unlink()
    return path


def test_settings_are_the_defaults_of_up(host):
    assert (host("config", "size").stdout, host("config", "idle").stdout) == ("1920x1080\n", "2h\n")
    host("config", "size", "800x600")
    host("config", "scale", "2")
    host("up")
    assert [(box["size"], box["scale"]) for box in host.json("ls")] == [("800x600", 2)]
    host("config", "size", "--unset")
    assert host.json("config").items() >= {"size": "1920x1080", "scale": 2}.items()


@pytest.mark.parametrize("text", ['size = "800x600"\n', '\ufeff\r\n  size = " 800x600 "  \r\n\r\n'])
@pytest.mark.no_box
def test_any_editors_file_reads_the_same(host, file, text):
    file.write_text(text)
    assert host("config", "size").stdout == "800x600\n"


@pytest.mark.no_box
def test_a_change_keeps_comments_links_and_mode(host, file):
    (locked := host.root / "locked").mkdir()
    (target := host.root / "real.toml").write_text('# Mine.\nsize = "800x600" # Small.\n')
    target.chmod(0o640)
    (locked / "middle").symlink_to(target)
    file.symlink_to(locked / "middle")
    locked.chmod(0o555)
    host("config", "size", "1024x768")
    assert file.is_symlink()
    assert (locked / "middle").is_symlink()
    assert target.read_text() == '# Mine.\nsize = "1024x768" # Small.\n'
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("line", ['size = "huge"', "size = ", "colour = 1", "idle = [1]"])
@pytest.mark.no_box
def test_a_bad_line_is_named(host, file, line):
    file.write_text(f"# Mine.\n\n{line}\n")
    error = host("up", code=1).stderr
    assert str(file) in error
    assert "line 3" in error


@pytest.mark.no_box
def test_a_bad_value_changes_nothing(host, file):
    file.write_text('size = "1366x768"\n')
    for key, value in [("size", "huge"), ("colour", "red"), ("scale", "1.5")]:
        host("config", key, value, code=2)
    assert file.read_text() == 'size = "1366x768"\n'
