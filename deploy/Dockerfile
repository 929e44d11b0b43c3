# The proxy. Its files are copied in, because its user may not be allowed to read a mounted folder,
# and would then see no password file.
FROM nginx:1.28-alpine
COPY nginx.conf start.sh htpasswd* /etc/kpca/
RUN chmod -R a+rX /etc/kpca
USER 101:101
ENTRYPOINT ["sh", "/etc/kpca/start.sh"]
