# A dedicated server for one project. From the root of the checkout:
#     docker build -f deploy/Dockerfile --build-arg PROJECT=examples/cubes -t retick-cubes .

FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./build.sh package server

FROM debian:12-slim
COPY --from=build /src/build/packages/retick-server_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/retick-server_*.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb
# A folder inside the checkout.
ARG PROJECT=examples/cubes
COPY ${PROJECT} /game
# For a game's store: set [project] store to /data/store.db, and mount a volume there.
RUN install -d -o 65532 -g 65532 /data
USER 65532:65532
# Browsers use the second and third.
EXPOSE 7636/udp 7636/tcp 7637/udp 9090/tcp
# In this form the server is process 1, so SIGTERM reaches it.
ENTRYPOINT ["retick", "/game", "--server", "--addr", "0.0.0.0", "--port", "7636", "--log-json"]
CMD ["--metrics", "9090", "--metrics-addr", "0.0.0.0"]
