FROM python:3.11-slim

# For a smaller image without CUDA, give the address of PyTorch's CPU wheels.
ARG PIP_EXTRA_INDEX_URL=""
COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source \
    && useradd --uid 10001 --create-home tagworth \
    && install --directory --owner tagworth --mode 700 /data

USER 10001
ENV TAGWORTH_DATA=/data HF_HOME=/data/weights TAGWORTH_HOST=0.0.0.0
VOLUME /data
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["tagworth"]
CMD ["serve"]
