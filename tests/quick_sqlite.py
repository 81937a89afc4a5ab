"""Spares each test's SQLite database two costs that say nothing about Sayso. Other processes still pay both."""

import sqlalchemy

_dialects = {}
_compiled = {}


def create_engine(url, **options):
    engine = sqlalchemy.create_engine(url, **options)
    if engine.name == "sqlite":
        # A server compiles each statement once. SQLAlchemy keeps them by dialect object, which is new in each engine.
        engine.dialect = _dialects.setdefault(engine.driver, engine.dialect)
        engine.update_execution_options(compiled_cache=_compiled)
        # Waiting for the disk at each commit matters only in a power cut.
        sqlalchemy.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=OFF"))
    return engine
