FROM python:3.12-slim

RUN --mount=type=bind,target=/source pip install --no-cache-dir /source \
    && useradd --uid 10001 --create-home hopmap \
    && install --directory --owner hopmap --mode 0700 /data

USER 10001
ENV HOPMAP_DATA_DIR=/data

# The install is read-only to this user, so numba caches the kernels in the home directory.
RUN python -c "from hopmap_worker.warmup import load_kernels; load_kernels()"

VOLUME /data
EXPOSE 8000
ENTRYPOINT ["hopmap"]
CMD ["serve", "--host", "0.0.0.0"]
