FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install --yes --no-install-recommends ninja-build libcli11-dev \
    libfmt-dev libkainjow-mustache-dev libmd-dev libutfcpp-dev nlohmann-json3-dev cmark-gfm \
    robin-map-dev
RUN git clone --depth 1 --branch v1.15 https://github.com/zeux/pugixml $SRC/pugixml
RUN git clone --depth 1 --branch v3.10.1 https://github.com/simdjson/simdjson $SRC/simdjson
RUN git clone --depth 1 --branch 0.8.0 https://github.com/jbeder/yaml-cpp $SRC/yaml-cpp
COPY . $SRC/pipecheck
WORKDIR $SRC/pipecheck
COPY .clusterfuzzlite/build.sh $SRC/
