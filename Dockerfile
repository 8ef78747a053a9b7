FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
# What the package ships, with its dependencies at their locked versions.
RUN mkdir /package \
  && tar -xzf "$(npm pack --silent)" -C /package --strip-components=1 \
  && cp package-lock.json /package \
  && cd /package \
  && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
# The runner clones registered repositories.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /package /opt/evidence-workbench
RUN ln -s /opt/evidence-workbench/dist/ewb.js /usr/local/bin/ewb \
  && install -d -o node -g node -m 700 /data
USER node
WORKDIR /data
ENV EWB_DATA_DIR=/data PORT=3000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/api/health`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["ewb", "serve", "--host", "0.0.0.0"]
