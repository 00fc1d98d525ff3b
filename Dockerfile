ARG PYTHON_IMAGE=python:3.13-slim

FROM ${PYTHON_IMAGE} AS build
COPY . /source
# Nothing installs packages or runs the libraries' own tests in the image, so pip and those tests go.
RUN python -m venv /opt/statbook \
    && /opt/statbook/bin/pip install --no-cache-dir -c /source/constraints.txt /source \
    && /opt/statbook/bin/pip uninstall --yes pip setuptools \
    && find /opt/statbook -type d -name tests -prune -exec rm -r {} + \
    && rm -r /opt/statbook/lib/python*/site-packages/pyarrow/include

FROM ${PYTHON_IMAGE}
COPY --from=build /opt/statbook /opt/statbook
ENV PATH=/opt/statbook/bin:$PATH STATBOOK_HOST=0.0.0.0 MPLCONFIGDIR=/tmp/matplotlib
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["python", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.getenv('STATBOOK_PORT', 8000))); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["statbook", "serve"]
