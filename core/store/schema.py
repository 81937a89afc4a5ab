"""Every table of the state database. A change here needs a migration, and a new REVISION."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, text

from core.store.columns import Moment, Serial, Words

REVISION = "0002"

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _partial(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


def _part_of(name: str, parent: str, *, nullable: bool = False) -> Column[str]:
    return Column(name, Words, ForeignKey(f"{parent}.id", ondelete="CASCADE"), nullable=nullable, index=True)


jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("kind", Words, nullable=False),
    Column("key", Words, nullable=False, unique=True),
    Column("lane", Words),
    Column("payload", Words, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("excused", Integer, nullable=False, server_default="0"),
    Column("created_at", Moment, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("error", Words),
    _partial("ix_jobs_open", "kind", "id", where="finished_at IS NULL"),
    _partial("ix_jobs_open_lane", "lane", "id", where="finished_at IS NULL"),
)

workspace = Table(
    "workspace",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", Integer, nullable=False),
    Column("rules", Words, nullable=False),
    Column("applied", Words, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    Column("id", Words, primary_key=True),
    Column("email", Words, nullable=False),
    Column("role", Words, nullable=False),
    Column("groups", Words, nullable=False),
    Column("attributes", Words, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("removed_at", Moment),
    _partial("ix_accounts_email", "email", where="removed_at IS NULL", unique=True),
)

links = Table(
    "links",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("platform", Words, nullable=False),
    Column("tenant", Words, nullable=False),
    Column("user_id", Words, nullable=False),
    _part_of("account_id", "accounts"),
    Column("linked_at", Moment, nullable=False),
    Column("unlinked_at", Moment),
    _partial("ix_links_identity", "platform", "tenant", "user_id", where="unlinked_at IS NULL", unique=True),
)

link_codes = Table(
    "link_codes",
    metadata,
    Column("digest", Words, primary_key=True),
    _part_of("account_id", "accounts"),
    Column("expires_at", Moment, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("account_id", "accounts"),
    Column("digest", Words, nullable=False, unique=True),
    Column("name", Words, nullable=False),
    Column("rights", Words, nullable=False),
    Column("way", Words),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("used_at", Moment),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("id", Words, primary_key=True),
    Column("digest", Words, nullable=False, unique=True),
    Column("code_digest", Words, nullable=False, unique=True),
    Column("client", Words, nullable=False),
    Column("state", Words, nullable=False),
    _part_of("account_id", "accounts", nullable=True),
    Column("expires_at", Moment, nullable=False),
)

oauth_clients = Table(
    "oauth_clients",
    metadata,
    Column("id", Words, primary_key=True),
    Column("registration", Words, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
)

oauth_codes = Table(
    "oauth_codes",
    metadata,
    Column("digest", Words, primary_key=True),
    _part_of("account_id", "accounts"),
    Column("terms", Words, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

refresh_tokens = Table(
    "refresh_tokens",
    metadata,
    Column("token_id", Words, ForeignKey("tokens.id", ondelete="CASCADE"), primary_key=True),
    Column("client_id", Words, nullable=False),
    Column("family_digest", Words, nullable=False, unique=True),
    Column("digest", Words, nullable=False),
    Column("issued_at", Moment, nullable=False),
)

held_messages = Table(
    "held_messages",
    metadata,
    Column("sender", Words, primary_key=True),
    Column("message", Words, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

tables = Table(
    "tables",
    metadata,
    Column("id", Words, primary_key=True),
    Column("source", Words, nullable=False),
    Column("name", Words, nullable=False),
    Column("file", Words, ForeignKey("versions.file"), nullable=False),
    Column("owner", Words),
    Column("footprint", Words, nullable=False),
)

dropped_tables = Table(
    "dropped_tables",
    metadata,
    Column("id", Words, primary_key=True),
    Column("source", Words, nullable=False),
    Column("name", Words, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    Column("file", Words, primary_key=True),
    Column("columns", Words, nullable=False),
    Column("row_count", BigInteger, nullable=False),
    Column("fingerprint", Words, nullable=False),
    Column("loaded_at", Moment, nullable=False),
    Column("live", Words),
    Column("keep_until", Moment),
)

missions = Table(
    "missions",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("account_id", "accounts"),
    Column("title", Words, nullable=False),
    Column("chosen", Words),
    Column("updated_at", Moment, nullable=False),
)

threads = Table(
    "threads",
    metadata,
    Column("account_id", Words, ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("thread", Words, primary_key=True),
    _part_of("mission_id", "missions"),
)

turns = Table(
    "turns",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    _part_of("mission_id", "missions"),
    Column("message_key", Words, unique=True),
    Column("text", Words, nullable=False),
    Column("status", Words, nullable=False),
    Column("transcript", Words, nullable=False),
    Column("footprint", Words, nullable=False),
    Column("model_calls", Integer, nullable=False),
    Column("result_id", Words, index=True),
    Column("thread", Words, index=True),
    Column("posted", Words),
    Column("progress_id", Words),
    Column("stop_asked", Boolean, nullable=False),
    Column("started_at", Moment, nullable=False),
)

answers = Table(
    "answers",
    metadata,
    Column("turn_id", Words, ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    Column("words", Words, nullable=False),
    Column("whole", Words),
    Column("whole_until", Moment, index=True),
)

results = Table(
    "results",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("account_id", "accounts"),
    _part_of("turn_id", "turns", nullable=True),
    Column("about", Words, nullable=False),
    Column("rows", Words, nullable=False),
    Column("created_at", Moment, nullable=False),
)

buttons = Table(
    "buttons",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("account_id", "accounts"),
    _part_of("mission_id", "missions", nullable=True),
    Column("button", Words, nullable=False),
    Column("shared", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
)

held_replies = Table(
    "held_replies",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("mission_id", "missions"),
    Column("outgoing", Words, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

approvals = Table(
    "approvals",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    _part_of("account_id", "accounts"),
    Column("mission_id", Words, index=True),
    Column("turn_id", Words),
    Column("kind", Words, nullable=False),
    Column("effect_name", Words, nullable=False, index=True),
    Column("state", Words, nullable=False, index=True),
    Column("about", Words, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

autonomy = Table(
    "autonomy",
    metadata,
    Column("account_id", Words, ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("kind", Words, primary_key=True),
    Column("go_ahead", Boolean, nullable=False),
)

cards = Table(
    "cards",
    metadata,
    Column("id", Words, ForeignKey("approvals.id", ondelete="CASCADE"), primary_key=True),
    Column("reply", Words, nullable=False),
)

card_copies = Table(
    "card_copies",
    metadata,
    Column("card_id", Words, primary_key=True),
    Column("place", Words, primary_key=True),
    Column("message_id", Words, primary_key=True),
    Column("outgoing", Words, nullable=False),
)

redefinitions = Table(
    "redefinitions",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("about", Words, nullable=False),
)

saved = Table(
    "saved",
    metadata,
    Column("account_id", Words, ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Words, primary_key=True),
    Column("shared", Boolean, nullable=False),
    Column("about", Words, nullable=False),
)

briefs = Table(
    "briefs",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("account_id", "accounts"),
    Column("kind", Words, nullable=False),
    Column("name", Words, nullable=False, index=True),
    Column("outline", Words, nullable=False),
    Column("shared", Boolean, nullable=False),
    Column("updated_at", Moment, nullable=False),
)

briefs_on_show = Table(
    "briefs_on_show",
    metadata,
    Column("mission_id", Words, ForeignKey("missions.id", ondelete="CASCADE"), primary_key=True),
    _part_of("brief_id", "briefs"),
    Column("after_turn", BigInteger, nullable=False),
)

schedules = Table(
    "schedules",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("owner_id", "accounts"),
    Column("next_slot", Moment, index=True),
    Column("about", Words, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Words, primary_key=True),
    Column("schedule_id", Words, ForeignKey("schedules.id", ondelete="CASCADE"), nullable=False),
    Column("account_id", Words, nullable=False),
    Column("slot", Moment, nullable=False),
    Column("by_hand", Boolean, nullable=False),
    Column("late", Boolean, nullable=False),
    Column("state", Words, nullable=False, index=True),
    Column("note", Words, nullable=False),
    Column("turn_id", Words),
    Column("sent_at", Moment),
    Index("ix_runs_slot", "schedule_id", "slot", "account_id", "by_hand", unique=True),
)

pipelines = Table(
    "pipelines",
    metadata,
    Column("id", Words, primary_key=True),
    _part_of("owner_id", "accounts"),
    Column("next_slot", Moment, index=True),
    Column("about", Words, nullable=False),
)

pipeline_logs = Table(
    "pipeline_logs",
    metadata,
    Column("number", Serial, primary_key=True),
    _part_of("pipeline_id", "pipelines"),
    Column("about", Words, nullable=False),
)

feedback = Table(
    "feedback",
    metadata,
    Column("turn_id", Words, ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    Column("account_id", Words, ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("helpful", Boolean, nullable=False),
    Column("at", Moment, nullable=False),
)

memories = Table(
    "memories",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    _part_of("account_id", "accounts"),
    Column("topic", Words, nullable=False),
    Column("value", Words, nullable=False),
)

examples = Table(
    "examples",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("question", Words, nullable=False),
    Column("about", Words, nullable=False),
)

checks = Table(
    "checks",
    metadata,
    Column("account_id", Words, ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("table_id", Words, primary_key=True),
    Column("saved", Words, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("name", Words, primary_key=True),
    Column("endpoint", Words, nullable=False),
    Column("is_default", Boolean, nullable=False),
    Column("sealed_key", LargeBinary),
)

model_choices = Table(
    "model_choices",
    metadata,
    Column("account_id", Words, ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Words, ForeignKey("models.name", ondelete="CASCADE"), nullable=False),
)

own_keys = Table(
    "own_keys",
    metadata,
    Column("account_id", Words, ForeignKey("accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("destination", Words, primary_key=True),
    Column("sealed_key", LargeBinary, nullable=False),
)

agent_profiles = Table(
    "agent_profiles",
    metadata,
    Column("name", Words, primary_key=True),
    Column("about", Words, nullable=False),
)

spending = Table(
    "spending",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("day", Words, nullable=False),
    Column("account_id", Words, nullable=False),
    Column("turn_id", Words, index=True),
    Column("schedule_id", Words),
    Column("model", Words, nullable=False),
    Column("own_key", Boolean, nullable=False),
    Column("settled", Boolean, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("micros", BigInteger),
    Index("ix_spending_day", "day", "account_id"),
)

notes = Table(
    "notes",
    metadata,
    Column("key", Words, primary_key=True),
    Column("value", LargeBinary, nullable=False),
    Column("expires_at", Moment),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Moment, nullable=False, index=True),
    Column("account_id", Words, index=True),
    Column("who", Words, nullable=False),
    Column("origin", Words, nullable=False),
    Column("by_agent", Boolean, nullable=False),
    Column("turn_id", Words, index=True),
    Column("action", Words, nullable=False),
    Column("arguments", Words, nullable=False),
    Column("sql", Words),
    Column("footprint", Words, nullable=False),
    Column("outcome", Words, nullable=False),
    Column("detail", Words, nullable=False),
)
