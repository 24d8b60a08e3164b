FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/wasserstat ./cmd/server \
    && mkdir -p /out/home/data /out/home/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/wasserstat /wasserstat
COPY --from=build --chown=65532:65532 /out/home/ /
USER 65532:65532
# The server refuses this address until WASSERSTAT_TOKEN_FILE names its tokens.
ENV WASSERSTAT_ADDR=0.0.0.0:8080 WASSERSTAT_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["/wasserstat", "--healthcheck"]
ENTRYPOINT ["/wasserstat"]
