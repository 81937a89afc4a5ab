FROM python:3.11-slim-bookworm AS build

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements-image.txt ./
RUN python -m venv /opt/sayso \
 && /opt/sayso/bin/pip install --require-hashes --no-deps --compile -r requirements-image.txt
COPY pyproject.toml README.md LICENSE ./
COPY bots bots
COPY core core
COPY scheduler scheduler
RUN /opt/sayso/bin/pip install --no-deps --no-build-isolation --no-index --compile . \
 && /opt/sayso/bin/pip check

FROM python:3.11-slim-bookworm

RUN apt-get update \
 && apt-get install -y --no-install-recommends fonts-liberation fonts-noto-cjk fonts-noto-core fonts-symbola \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home sayso \
 && install -d -o sayso -g sayso -m 700 /var/lib/sayso \
 && python -m compileall -q -x '/(test|lib2to3|site-packages)/' /usr/local/lib/python3.11
COPY --from=build /opt/sayso /opt/sayso
ENV PATH=/opt/sayso/bin:$PATH SAYSO_HOME=/var/lib/sayso SAYSO_HOST=0.0.0.0 SAYSO_PORT=3978
USER 10001
WORKDIR /home/sayso
# Lists the fonts now, or each new container would do so before its first chart.
RUN python -c "import matplotlib.font_manager"

VOLUME /var/lib/sayso
EXPOSE 3978
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['SAYSO_PORT'])); c.request('GET', '/livez'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["sayso"]
CMD ["serve"]
