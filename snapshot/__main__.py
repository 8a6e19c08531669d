"""``python -m snapshot``, for harnesses that start the server without the user's PATH."""

if __name__ == "__main__":
    from cli import snapshot

    snapshot(prog_name="snapshot")
