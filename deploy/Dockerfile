# From the project's root: docker build -f deploy/Dockerfile -t unspool .

FROM debian:13-slim AS build
WORKDIR /source
COPY scripts/packages/build.txt ./packages.txt
RUN sed -i 's/#.*//' packages.txt \
 && apt-get update \
 && xargs -a packages.txt apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/*
COPY . .
RUN cmake --preset release \
 && cmake --build build/release --target unspool \
 && strip build/release/unspool

# Lists the packages of the libraries that it links, whose names change with each release.
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
RUN ldd build/release/unspool | awk '$2 == "=>" { print $3 }' | xargs realpath \
  | xargs dpkg-query --search | cut -d : -f 1 | sort -u > /libraries.txt

FROM debian:13-slim
COPY --from=build /libraries.txt /tmp/libraries.txt
RUN apt-get update \
 && xargs -a /tmp/libraries.txt apt-get install -y --no-install-recommends \
      ca-certificates libcurl4t64 libdebuginfod1t64 \
 && rm -rf /var/lib/apt/lists/* /tmp/libraries.txt
COPY --from=build /source/build/release/unspool /usr/local/bin/unspool
ENTRYPOINT ["unspool"]
CMD ["agent"]
