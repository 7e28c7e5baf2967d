FROM node:22-bookworm-slim AS build
WORKDIR /opt/troupe
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# The optional parts stay, at their locked versions, except local models, which are large, and
# LangChain, which a bot that uses it brings.
RUN npm run build \
  && node scripts/keep-peers.js --without @huggingface/transformers --without @langchain/core \
  && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# Debian drops a version once it has a security update, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates python3 tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /var/lib/troupe \
  && ln -s /opt/troupe/dist/cli/main.js /usr/local/bin/troupe
WORKDIR /opt/troupe
COPY --from=build /opt/troupe/node_modules node_modules
COPY --from=build /opt/troupe/dist dist
COPY package.json LICENSE ./
COPY agents agents
COPY schemas schemas
COPY templates templates
COPY tools tools

ENV NODE_ENV=production TROUPE_HOME=/var/lib/troupe
VOLUME /var/lib/troupe
WORKDIR /var/lib/troupe
# The user "node", by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 5001
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:5001/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
# tini passes SIGTERM on, and reaps what tools leave behind.
ENTRYPOINT ["tini", "--", "troupe"]
CMD ["serve", "/bot", "--host", "0.0.0.0", "--sandbox", "required"]
