# `make addon` puts this beside the wheel. The supervisor builds it, and owns /data as root.
FROM python:3.11-slim-bookworm
COPY slu-*.whl /tmp/
RUN pip install --no-cache-dir /tmp/slu-*.whl && rm /tmp/slu-*.whl
ENV XDG_CACHE_HOME=/data/cache
ENTRYPOINT ["slu"]
CMD ["serve", "/data/home", "--supervisor", "http://supervisor", "--home-config", "/homeassistant", "--host", "0.0.0.0", "--port", "8099", "--wyoming", "10300"]
