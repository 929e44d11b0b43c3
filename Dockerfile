FROM python:3.11-slim

ENV PATH=/app/venv/bin:$PATH \
    PYTHONPATH=/app \
    PYTHONUNBUFFERED=1
WORKDIR /app

# The dependencies come first, so that a change to the code reuses their layer.
COPY requirements.txt ./
RUN python3 -m venv venv \
    && pip install --no-cache-dir --no-deps --only-binary :all: -r requirements.txt \
    && pip check
COPY . ./
# A copy keeps the clone's modes, which may shut other users out.
RUN find . -path ./venv -prune -o -exec chmod a+rX {} +

# This user owns nothing in the image, and writes only to /tmp.
USER 10001:10001
ENV HOME=/tmp

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-m", "kpca_lab.hosting.health", "8501"]

ENTRYPOINT ["python", "-m", "kpca_lab"]
CMD ["serve", "--address", "0.0.0.0", "--port", "8501"]
