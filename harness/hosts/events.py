"""A hook's input and output in host-neutral terms."""

from harness.base.shapes import Json
from harness.hosts.shapes import EventName, Source, ToolKind

EVENTS: tuple[EventName, ...] = (
    "session-start",
    "user-prompt-submit",
    "pre-tool-use",
    "post-tool-use",
    "stop",
    "pre-compact",
    "session-end",
)
OUTPUT_LIMIT = 9000  # UTF-8 bytes; the hosts cut at 10,000


class Event:
    """What a host told a hook. The host's `payloads.read` fills it in, and what it did not say is empty."""

    def __init__(self, host: str) -> None:
        self.host = host
        self.session = ""
        self.transcript = ""
        self.cwd = ""
        self.start_folder = ""  # where the host was started
        self.source: Source = ""
        self.parent = ""  # the session that a fork starts from, where only this event can tell
        self.agent = ""  # the subagent that caused the event
        self.agent_transcript = ""
        self.model = ""
        self.window: int | None = None
        self.headless: bool | None = None  # None if only the transcript tells
        self.prompt = ""
        self.typed_skills: list[str] = []
        self.last_reply = ""
        self.continued = False  # a hook has already kept this turn going
        self.call_id = ""
        self.tool = ""  # the host's name for it, to show
        self.tool_kind: ToolKind = "other"
        self.command = ""  # of a shell call
        self.edits: list[str] = []  # absolute paths, of an edit tool's call
        self.subject = ""  # what any other call is about: a path, a pattern or a name
        self.mcp_arguments: Json = {}  # for the guards alone, since they could hold anything
        self.awaits_allow = False  # the host has no setting that lets this call run unprompted, but heeds `Reply.allow`
        self.firing = ""  # where a host runs a hook once for each file that has it: the same in each of those runs
        self.has_no_twin = False  # it is known that no other call has this `firing`
        self.oversized = False  # only the ends of the payload were read


class Reply:
    """What a hook answers."""

    def __init__(self) -> None:
        self.context: list[str] = []  # for the model
        self.notices: list[str] = []  # for the user
        self.deny = ""  # refuses a tool call
        self.ask = ""  # puts a tool call to the user
        self.allow = False  # runs a tool call without a prompt, unless it is refused or put to the user
        self.keep_going = ""  # asks the agent for one more step at Stop
