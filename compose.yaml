# docker compose up -d --build                       one server, at http://127.0.0.1:8501/
# docker compose --profile replicas up -d --build    two behind nginx, at http://127.0.0.1:8501/kpca/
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

x-folders: &folders
  KPCA_LAB_DATA_FOLDER: /data
  KPCA_LAB_LESSONS_FOLDER: /lessons

x-server: &server
  <<: *confined
  build: .
  mem_limit: ${KPCA_MEMORY:-4g}
  env_file:
    - { path: .env, required: false }
  volumes:
    - ./data:/data:ro
    - ./lessons:/lessons:ro

x-replica: &replica
  <<: *server
  profiles: [replicas]
  environment:
    <<: *folders
    KPCA_LAB_BASE_PATH: ${KPCA_LAB_BASE_PATH:-/kpca}

services:
  lab:
    <<: *server
    profiles: ["", single] # Only when no other profile is named, or it would be a way round the password.
    environment: *folders
    ports: ["${KPCA_PUBLISH:-127.0.0.1:8501}:8501"]

  replica-1: *replica
  replica-2: *replica

  proxy:
    <<: *confined
    profiles: [replicas]
    image: nginx:1.28-alpine
    user: "101:101"
    entrypoint: [nginx, -e, stderr, -c, /etc/kpca/nginx.conf]
    mem_limit: 1280m # Its /tmp counts too.
    volumes:
      - ./deploy:/etc/kpca:ro
    ports: ["${KPCA_PUBLISH:-127.0.0.1:8501}:8080"]
    depends_on: # nginx looks their addresses up only as it starts.
      replica-1: { condition: service_healthy, restart: true }
      replica-2: { condition: service_healthy, restart: true }
