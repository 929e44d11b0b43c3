#!/bin/sh
# nginx must be told where names are looked up, and Docker and Podman differ in that.
set -eu
awk '$1 == "nameserver" { print "resolver", ($2 ~ /:/ ? "[" $2 "]" : $2), "valid=5s;"; exit }' \
    /etc/resolv.conf >/tmp/resolver.conf
exec nginx -e stderr -c /etc/kpca/nginx.conf
