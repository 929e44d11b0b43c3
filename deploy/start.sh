#!/bin/sh
# Writes the two things that nginx.conf cannot know, and starts nginx.
set -eu
# Where names are looked up. Docker and Podman differ in that.
awk '$1 == "nameserver" { print "resolver", ($2 ~ /:/ ? "[" $2 "]" : $2), "valid=5s;"; exit }' \
    /etc/resolv.conf >/tmp/site.conf
# Where a link that lacks the base path is sent. One that has it is sent nowhere.
base=$(printf '/%s\n' "${KPCA_LAB_BASE_PATH:-}" | tr -cd 'A-Za-z0-9._~/\n-' | sed 's|^/*|/|; s|/*$||')
echo "map \$uri \$elsewhere { \"~^$base(/|\$)\" \"\"; default \"$base\$request_uri\"; }" >>/tmp/site.conf
exec nginx -e stderr -c /etc/kpca/nginx.conf
