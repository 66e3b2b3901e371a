from harness.hosts.events import EVENT_TITLES

WIRED = [event for event in EVENT_TITLES if event != "post-tool-use"]
TASK = "Fix the 验证 page"
SYSTEM_PATH = "/usr/bin:/bin"


def whole_turn(agent):
    agent.start()
    agent.prompt(TASK)
    agent.before_shell("ls")
    agent.before_edit("src/cart.py")
    agent.log.edit("src/cart.py").shell("pytest")
    agent.stop()
    agent.fire("pre-compact")
    agent.fire("session-end")


def doctor(place):
    """Return doctor's report, with no host on PATH for it to start."""
    return place.attempt("doctor", PATH=SYSTEM_PATH).stdout
