"""A coding agent's day under approval and the sandbox, with a real repo and the real tools."""

import base64
import hashlib
import io
import json
import os
import sys
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
from harness import succeed
from servers import serving

PROGRAMS = """
git npm node uv python cargo pytest ls cat echo printf grep sed awk find xargs sort head tail wc mkdir cp mv rm touch
tee cd pwd test true diff tar jq mktemp chmod ln curl which .venv/bin/python env2/bin/pip ./run.sh
"""
FILES = {
    ".gitignore": "node_modules\n.venv\nenv2\ntarget\n__pycache__\n.worktrees\n",
    "package.json": '{"name": "shop", "version": "1.0.0", "scripts": {"test": "node -p \\"require(\'pad\')\\""}}',
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n',
    "src/main.rs": 'fn main() { println!("built"); }\n#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n',
    "test_shop.py": "def test_files(tmp_path):\n    (tmp_path / 'a').write_text('a')\n",
    "manager.py": "from multiprocessing import Manager\nif __name__ == '__main__':\n    print(Manager().list([7]))\n",
    ".claude/settings.json": "{}\n",
    "notes.txt": "pears\napples\n",
}
ON_THE_BRANCH = {".vscode/settings.json": "{}\n", ".claude/settings.json": '{"a": 1}\n', ".mcp.json": "{}\n"}

# Each line, and something that it prints.
SHELL = {
    'ls -la && pwd; echo "exit: $?"': "exit: 0",
    "[ -f notes.txt ] && echo there": "there",
    '[ ! -d "$HOME/none" ] && test -n "$PATH" && echo fine': "fine",
    "find . -name '*.txt' | xargs -I{} wc -l {}": "2 ./notes.txt",
    "find src -type f -exec grep -c fn {} \\;": "2",
    "grep -rn 'app.es' --include='*.txt' . | head -5": "notes.txt:2:apples",
    "sort notes.txt | awk '{print NR, $1}'": "1 apples",
    "sed -i 's/pears/plums/' notes.txt && cat notes.txt": "plums",
    "mkdir -p build/{a,b} && touch build/a/{1..3}.o && ls build/*": "3.o",
    "cp -r build copy && mv copy moved && diff -r build moved && rm -rf moved && echo same": "same",
    "tar czf /tmp/build.tgz build && rm -r build && tar tzf /tmp/build.tgz": "build/a/1.o",
    "echo kept | tee /tmp/scratch.txt": "kept",
    "cat /tmp/scratch.txt": "kept",
    "mktemp -d": "/tmp/tmp.",
    "printf '%s\\n' \"${EDITOR:-none}\"": "none",
    "jq -r .name package.json": "shop",
    "printf '#!/bin/sh\\necho ran\\n' | tee run.sh >/dev/null && chmod +x run.sh && ./run.sh": "ran",
    "ln -s notes.txt link && tail -n 1 link && rm link": "apples",
    "cd src && ls 2>&1 | wc -l": "1",
    "which git || true": "git",
}
GIT = {
    "git status --short": "",
    "git fetch origin && git branch -r": "origin/feat",
    "git checkout feat": "",
    "git rev-parse --abbrev-ref @{u}": "origin/feat",
    "cat .claude/settings.json": '"a"',
    "git checkout main && cat .claude/settings.json && ls -A": "{}",
    "git merge --no-ff feat -m merged && ls .vscode": "settings.json",
    "echo more | tee -a notes.txt && git commit -am 'more notes' && git show --stat HEAD@{0}": "1 file changed",
    "git ls-files .vscode .mcp.json": ".vscode/settings.json",
    "git switch -c topic HEAD~2 && echo t | tee topic.txt && git add -A && git commit -qm topic": "",
    "git rebase main && git log --oneline -3": "more notes",
    "git branch -m topic renamed && git branch --show-current": "renamed",
    "git branch -m feat feature && git config branch.feature.merge": "refs/heads/feat",
    "git branch -u origin/main && git status -sb": "origin/main",
    "touch untracked && echo x | tee -a notes.txt && git stash -u && git stash list": "stash@{0}",
    "git stash pop stash@{0} && git checkout -- notes.txt && git clean -fd": "Removing untracked",
    "git switch main && git cherry-pick renamed && git revert --no-edit HEAD": "",
    "git reset --hard origin/main && ls -A": "",
    "git merge feature && git branch -D feature renamed": "Deleted branch feature",
    "git worktree add .worktrees/fix -b fix": "",
    "git -C .worktrees/fix commit --allow-empty -m fix && git worktree list": "[fix]",
    "git worktree remove .worktrees/fix && git worktree add .worktrees/fix fix": "",
    "git worktree add /tmp/other -b other": "",
    "git worktree remove /tmp/other && git worktree remove .worktrees/fix && git worktree list | wc -l": "1",
    "git config user.name Agent && git tag -a v1 -m one && git describe": "v1",
    "git clone -q . /tmp/clone && git -C /tmp/clone log -1 --format=%s": "settings",
    "git diff origin/main...HEAD --name-only && git rev-parse HEAD^{tree}": ".mcp.json",
    "git blame -s notes.txt && git gc -q && git fsck --no-dangling": "apples",
}
PACKAGES = {
    "npm install pad": "added 1 package",
    "npm test": "padded",
    "rm -rf node_modules && npm ci --offline && npm ls": "pad@1.0.0",
    "uv venv": "",
    "uv pip install tiny && .venv/bin/python -c 'import tiny'": "tiny here",
    "uv pip uninstall tiny && uv pip install --offline tiny && uv pip list": "tiny",
    "python -m venv env2": "",
    "env2/bin/pip install tiny": "Successfully installed tiny",
    "python manager.py": "[7]",
    "pytest -q -p no:cacheprovider 2>&1 | tail -3": "1 passed",
    "cargo run -q": "built",
    "cargo test -q": "1 passed",
}
# Each line that the sandbox stops, and the words with which omabox explains that.
STOPPED = {
    "touch ~/notes": "--writable",
    "git worktree add ../beside": "--writable",
    "npm install --global --prefix ~/.npm-global ./ 2>&1 | tail -1": "--writable",
    "git push origin main": "--writable",
    "git config core.fsmonitor ./run.sh": "core.fsmonitor in git's config",
    "git remote add mirror https://example.org/a": "allowGitConfig",
    "git config branch.main.remote https://example.org/a": "branch.main.remote",
    "cp notes.txt .git/hooks/pre-commit": "protects",
    "sed -i s/1/2/ .claude/settings.json": "protects",
    "mkdir .idea": "protects",
    "cat ~/.ssh/id_ed25519": "hides",
    'test -n "$STRIPE_KEY"': "allowEnvVars",
    "curl -sf http://shop.localhost/ --noproxy ''": "--allow-domain",
    "curl -sf http://127.0.0.1:9/": "--allow-domain 9",
}
UNCLEAR = ["echo $(git rev-parse HEAD)", "$EDITOR notes.txt", "[ $X ]", "PATH=. git status"]


def npm_package():
    files = {"package.json": '{"name": "pad", "version": "1.0.0"}', "index.js": "module.exports = 'padded'"}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (entry := tarfile.TarInfo(f"package/{name}")).size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def wheel():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("tiny.py", "print('tiny here')")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(
            "tiny-1.dist-info/RECORD", "tiny.py,,\ntiny-1.dist-info/METADATA,,\ntiny-1.dist-info/RECORD,,\n"
        )
    return packed.getvalue()


class Registry(BaseHTTPRequestHandler):
    """One package for npm, and one for pip and uv."""

    tarball, wheel = npm_package(), wheel()

    def do_GET(self):
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(self.tarball).digest()).decode()
        dist = {"tarball": f"http://{self.headers['Host']}/pad.tgz", "integrity": integrity}
        listing = {"name": "pad", "versions": {"1.0.0": {"name": "pad", "version": "1.0.0", "dist": dist}}}
        kind, content = {
            "/pad": ("application/json", json.dumps(listing).encode()),
            "/pad.tgz": ("application/gzip", self.tarball),
            "/simple/tiny/": ("text/html", b'<a href="/tiny-1-py3-none-any.whl">tiny-1-py3-none-any.whl</a>'),
            "/tiny-1-py3-none-any.whl": ("application/zip", self.wheel),
        }.get(self.path, ("text/plain", b""))
        self.send_response(200 if content else 404)
        for name, value in {"Type": kind, "Length": len(content)}.items():
            self.send_header(f"Content-{name}", str(value))
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def agent(host):
    """Runs a line as an agent does, in a clone whose remote has a branch that changes editors' settings."""

    def git(*words, cwd):
        succeed("git", *words, env=host.env, cwd=cwd)

    def commit(files, message):
        for name, text in files.items():
            host.write(origin / name, text)
        git("add", "-A", cwd=origin)
        git("commit", "-qm", message, cwd=origin)

    host.write(".gitconfig", "[user]\nname = t\nemail = t@example.org\n[init]\ndefaultBranch = main\n")
    host.write(".ssh/id_ed25519", "planted")
    host.write(".config/omabox/allowed-commands", "\n".join(PROGRAMS.split()))
    # The system's cargo comes first, since one from rustup would look in this HOME for its toolchain.
    host.env |= {"PATH": f"{Path(sys.executable).parent}:{os.defpath}:{host.env['PATH']}", "STRIPE_KEY": "planted"}
    host.env["XDG_CACHE_HOME"] = str(host.home / ".cache")
    (origin := host.root / "origin").mkdir()
    git("init", "-q", cwd=origin)
    commit(FILES, "first")
    git("switch", "-qc", "feat", cwd=origin)
    commit(ON_THE_BRANCH, "settings")
    git("switch", "-q", "main", cwd=origin)
    git("clone", "-q", origin, host.work, cwd=host.root)

    def run(line, *options):
        return host("guard", "run", "--sandbox", "required", "--timeout", "0", *options, line, code=None)

    return run


def check_all_work(agent, lines, *options):
    for line, printed in lines.items():
        done = agent(line, *options)
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        assert printed in done.stdout, (line, done.stdout, done.stderr)
        complaints = ("ask the user", "Read-only", "busy", "error:", "warning:", "left alone")
        assert not [word for word in complaints if word in done.stderr], (line, done.stderr)


def test_shell_lines_work_and_only_unclear_ones_wait(host, agent):
    check_all_work(agent, SHELL)
    assert not Path("/tmp/scratch.txt").exists()
    for line in UNCLEAR:
        host("guard", "check", line, code=75)


def test_git_works_and_leaves_the_checkout_whole(host, agent):
    for line, printed in GIT.items():
        check_all_work(agent, {line: printed})
        assert succeed("git", "status", "--porcelain", env=host.env, cwd=host.work) == "", line
    assert {name: (host.work / name).read_text() for name in ON_THE_BRANCH} == ON_THE_BRANCH


def test_package_managers_work_with_caches_of_their_own(host, agent):
    with serving(Registry) as registry:
        url = f"http://127.0.0.1:{registry.port}"
        host.env |= dict.fromkeys(["PIP_INDEX_URL", "UV_DEFAULT_INDEX"], f"{url}/simple")
        host.env |= {"npm_config_registry": url, "npm_config_audit": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        check_all_work(agent, PACKAGES, "--allow-domain", registry.port)
    assert [name for name in (".npm", ".cache/uv", ".cache/pip", ".cargo") if (host.home / name).exists()] == []


def test_what_the_sandbox_stops_it_explains(host, agent):
    config = (host.work / ".git/config").read_text()
    succeed("git", "commit", "--allow-empty", "-qm", "to push", env=host.env, cwd=host.work)
    for line, reason in STOPPED.items():
        done = agent(line)
        # A pipeline has the status of its last command.
        assert (done.returncode == 0) == line.endswith("| tail -1"), line
        notes = [note for note in done.stderr.splitlines() if note.startswith("omabox: ") and "sandbox" in note]
        assert any(reason in note for note in notes), (line, done.stderr)
    assert (host.work / ".git/config").read_text() == config
    assert succeed("git", "status", "--porcelain", env=host.env, cwd=host.work) == ""
