"""A git repository in a test's folder."""

import subprocess


def git(folder, *arguments):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    return subprocess.check_output(["git", *author, *arguments], cwd=folder, text=True).strip()


def commit_all(folder):
    """Gives the new commit."""
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Add the files")
    return git(folder, "rev-parse", "HEAD")
