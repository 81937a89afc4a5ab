"""The one place where the parts are wired together."""

import contextlib
from collections.abc import Coroutine, Iterator, Mapping
from functools import partial

from bots.api.door import Door
from bots.api.service import Service
from core.actions.action import Feature
from core.actions.approvals import Approvals
from core.actions.registry import ANALYSES, Registry
from core.actions.runner import Runner
from core.agent.agent import Agent
from core.agent.choice import Chooser
from core.agent.models import Models
from core.clock import Clock, system_clock
from core.conversation.chat import Chat
from core.conversation.conversation import Conversation
from core.conversation.desk import QUESTIONS, Desk
from core.conversation.presenter import Presenter, footer
from core.conversation.progress import Pace
from core.data.engine import Engine
from core.delivery.audiences import Audiences
from core.delivery.courier import Courier
from core.delivery.inbox import CLICKS, DEACTIVATIONS, MESSAGES, Inbox
from core.delivery.outbox import SENDS
from core.delivery.platform import Platform
from core.delivery.receipts import RECEIPTS
from core.features.account import OwnAccount
from core.features.admin.direct import DirectChanges
from core.features.admin.edit import Editor
from core.features.admin.feature import Administration
from core.features.admin.leaving import cancel_approvals, stop_turns
from core.features.analyses import Analyses
from core.features.briefs.composer import Composer
from core.features.briefs.curating import Curating
from core.features.briefs.showing import Showing
from core.features.catalog import Browsing
from core.features.changes.feature import Changes
from core.features.changes.writing import Writing
from core.features.choosing import Choosing
from core.features.dbt.feature import Dbt
from core.features.dbt.review import review_dbt
from core.features.deciding import Deciding
from core.features.guidance import Guidance
from core.features.learning.reviewing import Reviewing
from core.features.learning.verifying import Verifying
from core.features.memory.feature import Memory
from core.features.missions import Missions
from core.features.modelling.feature import Modelling
from core.features.modelling.gaps import review_catalog
from core.features.models.own import OwnModel, drop_keys
from core.features.models.profiles import Profiling
from core.features.models.usage import Usage
from core.features.notebooks.feature import Notebooks
from core.features.origins import Origins
from core.features.places import Places
from core.features.proposals.planner import Planner
from core.features.proposals.proposing import Proposing
from core.features.queries import Queries
from core.features.results import Results
from core.features.saved.keeping import Keeping
from core.features.saved.running import Running
from core.features.sharing import Sharing
from core.features.signing_in import SigningIn
from core.features.sources.direct import DirectSources
from core.features.sources.feature import Sources
from core.features.sources.refreshing import Refresher
from core.features.uploads.feature import Uploads
from core.linking.codes import cancel_codes
from core.linking.departures import Departures
from core.linking.sign_ins import cancel_sign_ins
from core.linking.tokens import revoke_tokens
from core.settings import Settings
from core.store.database import Database
from core.store.dispatcher import Dispatcher
from core.store.lasting_keys import lasting_keys
from core.store.occupancy import IN_USE, sharing
from core.workers import Workers
from core.workspace.apply import Applier
from core.workspace.reader import Reader
from core.workspace.sources import Copier
from core.workspace.view import Views
from scheduler.destinations import Destinations
from scheduler.history import RUNS
from scheduler.managing import Managing
from scheduler.notices import orphan_all
from scheduler.outside import PARCELS, Outside
from scheduler.pipelines.building import Builder
from scheduler.pipelines.proposing import Drafting
from scheduler.pipelines.running import BUILDS, Builds, pause_pipelines_of
from scheduler.pipelines.watching import Watching
from scheduler.planning import Planning
from scheduler.preparation import Preparation
from scheduler.published import Published
from scheduler.publishing import Publishing
from scheduler.refresh import Refreshes, check_timetables
from scheduler.resuming import resume_after_restore
from scheduler.rights import Rights
from scheduler.runs import Runs
from scheduler.templates.feature import Templates
from scheduler.timetable import Timetable
from scheduler.upkeep import Upkeep

Loop = Coroutine[None, None, None]


class Sayso:
    def __init__(self, settings: Settings, db: Database, workers: Workers, clock: Clock) -> None:
        self.settings = settings
        self.db = db
        self.workers = workers
        self.clock = clock
        self.views = Views(clock)
        self.inbox = Inbox(db)
        self.chooser = Chooser(settings)
        self.models = Models(db, self.views, self.chooser, clock)

        engine = Engine(workers, settings.tables_dir, lasting_keys(db, self.chooser.seal).masks)
        self.reader = reader = Reader(engine)
        self.copier = copier = Copier(workers, settings.tables_dir, clock, check_timetables)
        refresher = Refresher(db, copier, settings.home, clock)
        self.sources = DirectSources(db, copier, refresher, clock)
        self.registry = Registry()
        self.departures = Departures()
        self.applier = Applier(db, engine, copier, self.departures, self.registry.names, settings.home, clock)

        self._platforms: dict[str, Platform] = {}
        self._audiences = Audiences(db, self.views, self._platforms)
        self.approvals = Approvals(self.views, self.registry, self.departures, settings, clock)
        self.departures.register(cancel_codes, drop_keys, stop_turns, partial(cancel_approvals, self.approvals))
        self.departures.register(revoke_tokens, cancel_sign_ins)
        editor = Editor(engine, self.registry.names)
        self.direct_changes = DirectChanges(db, editor, self.departures, clock)
        self.administration = Administration(db, editor, self.registry, self.chooser.default_name, clock)
        self.runner = Runner(db, self.views, self.registry, self.approvals, clock)
        presenter = Presenter(workers)
        self.composer = Composer(self.runner, self.models, presenter.present, footer)
        agent = Agent(db, self.models, self.registry, self.runner, reader)
        self.uploads = Uploads(db, self.runner, workers, settings.tables_dir)
        self.conversation = Conversation(
            db, self.registry, self.runner, reader, presenter, self._audiences, agent, self.uploads
        )
        self.desk = Desk(db, self.views, self.conversation, clock)
        self.door = Door(db, self.views, settings, clock)
        self.service = Service(
            db, self.views, self.registry, self.runner, self.conversation, self.desk, self.uploads, clock
        )

        showing = Showing(db, self.composer, workers)
        destinations = Destinations(db, self.views, self._audiences, settings)
        rights = Rights(db, self._audiences)
        preparation = Preparation(self.composer, self.conversation, self.runner, reader, destinations)
        builder = Builder(Writing(db, reader, settings), settings)
        planner = Planner(db, self.views, engine)
        features: dict[str, list[Feature]] = {
            "Data": [
                Places(self.uploads, workers, settings),
                Browsing(reader),
                Queries(reader, clock),
                Results(db, workers),
                Origins(db),
                Choosing(db),
            ],
            "Pipelines": [Watching(db, clock), Drafting(db, builder, reader)],
            ANALYSES: [Analyses(db, reader, clock, {"review_catalog": review_catalog, "review_dbt": review_dbt})],
            "Schedules": [
                Managing(db, rights, settings, clock),
                Planning(db, rights, self.composer, destinations, reader, settings),
                Publishing(rights, settings),
                Published(db, self.views, preparation, clock),
            ],
            "Changes": [Changes(db, reader, settings), self.uploads, Deciding(db, self.approvals, clock)],
            "Saving": [Keeping(db, self.registry), Running(db)],
            "Definitions": [
                Proposing(db, planner),
                Modelling(reader, planner, self.models),
                Dbt(planner, engine, settings.home),
                Verifying(db),
                Reviewing(db),
            ],
            "Sources": [Sources(db, copier, refresher, settings.home)],
            "Missions": [Missions(db, clock), Sharing(db, self._audiences, clock), Notebooks(db, settings, clock)],
            "Account": [
                OwnAccount(db, clock),
                SigningIn(db, clock),
                Memory(db),
                Guidance(db, self.registry, self.models.serve),
            ],
            "Models": [OwnModel(db, self.chooser), Profiling(db), Usage(db)],
            "Administration": [self.administration],
            "Briefs": [Curating(db, self.composer, showing, clock), showing, Templates(settings.home, self.composer)],
        }
        for topic, members in features.items():
            self.registry.add(topic, *(action for feature in members for action in feature.actions()))

        self.timetable = Timetable(db, clock)
        self._runs = Runs(db, self.views, preparation, settings, clock)
        self.upkeep = Upkeep(
            db, self.views, Refreshes(db, self.views, refresher, clock), self.approvals, settings, clock
        )
        self.upkeep.chores.append(self._runs.give_up_waiting)
        self.departures.register(orphan_all, pause_pipelines_of)
        self._builds = Builds(db, self.views, builder, self.departures, settings, clock)

    def loops(self, platforms: Mapping[str, Platform], pace: Pace) -> list[Loop]:
        """All that runs for as long as Sayso is in chat."""
        resume_after_restore(self.db, self.approvals, self.clock())
        self._platforms |= platforms
        courier = Courier(self.db, self.views, self._audiences, platforms, self.workers, self.clock)
        chat = Chat(self.db, self.views, self.conversation, platforms, self.clock, pace)
        return [
            Dispatcher(self.db, MESSAGES, chat.on_message, at_once=48).run(),
            Dispatcher(self.db, QUESTIONS, self.desk.on_question, at_once=48).run(),
            Dispatcher(self.db, CLICKS, chat.on_click, at_once=16).run(),
            Dispatcher(self.db, SENDS, courier.deliver, at_once=48, sends=True).run(),
            Dispatcher(self.db, DEACTIVATIONS, self.direct_changes.on_deactivation, at_once=1).run(),
            Dispatcher(self.db, RUNS, self._runs.carry_out, at_once=4).run(),
            Dispatcher(self.db, BUILDS, self._builds.carry_out, at_once=2).run(),
            Dispatcher(self.db, RECEIPTS, self._runs.on_receipt, at_once=2).run(),
            Dispatcher(
                self.db, PARCELS, Outside(self.db, self.views, self.settings).deliver, at_once=4, sends=True
            ).run(),
            self.timetable.run(self.upkeep.once),
            self.models.warm_up(),
        ]


@contextlib.contextmanager
def open_sayso(settings: Settings, workers: Workers, clock: Clock = system_clock) -> Iterator[Sayso]:
    settings.create_home()
    with sharing(settings.home / IN_USE), contextlib.closing(Database(settings.database_url)) as db:
        yield Sayso(settings, db, workers, clock)
