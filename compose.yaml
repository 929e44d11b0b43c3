# docker compose up -d --build                       one server behind nginx, at http://127.0.0.1:8501/kpca/
# docker compose --profile replicas up -d --build    two of them
# Settings go in a file .env beside this one: see docs/reference/settings.md.
name: kpca-lab

x-confined: &confined
  read_only: true
  tmpfs:
    - /tmp:size=1g,mode=1777 # Uploads pass through it.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  pids_limit: 2048 # Each visitor's run is a thread.
  init: true
  restart: unless-stopped
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

x-server: &server
  <<: *confined
  build: .
  mem_limit: ${KPCA_MEMORY:-4g}
  env_file:
    - { path: .env, required: false }
  environment:
    KPCA_LAB_BASE_PATH: &base ${KPCA_LAB_BASE_PATH:-/kpca}
    KPCA_LAB_DATA_FOLDER: /data
    KPCA_LAB_LESSONS_FOLDER: /lessons
  volumes: # The folders in .env are this machine's. The engine would make a missing one as root.
    - type: bind
      source: ${KPCA_LAB_DATA_FOLDER:-./data}
      target: /data
      read_only: true
      bind: { create_host_path: false }
    - type: bind
      source: ${KPCA_LAB_LESSONS_FOLDER:-./lessons}
      target: /lessons
      read_only: true
      bind: { create_host_path: false }

services:
  lab: *server

  replica-2:
    <<: *server
    profiles: [replicas]

  proxy: # The only way in, so that there is none round the password.
    <<: *confined
    build: deploy
    environment:
      KPCA_LAB_BASE_PATH: *base
    mem_limit: 1280m # Its /tmp counts too.
    ports: ["${KPCA_PUBLISH:-127.0.0.1:8501}:8080"]
