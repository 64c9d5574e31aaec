# An image of the webhook for a folder of policies. UNTESTED: no container engine has built this file.
#
#     docker build --build-arg POLICIES=path/to/policies -t example.com/policies:1 .
#     docker run --rm example.com/policies:1 manifests --image example.com/policies:1
#
# The folder must be inside the build context, which is this repository.

FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path cli
ARG POLICIES=examples/webhook/policies
RUN celadmit build --server --output /webhook "$POLICIES"

# The binary needs only the C library, of the Debian release that it was built on.
FROM debian:bookworm-slim
COPY --from=build /webhook /webhook
# A number, so that the kubelet can tell that it is not root.
USER 65532:65532
EXPOSE 8443
ENTRYPOINT ["/webhook"]
