#!/bin/sh
# The browser that draws Vanna's PNG, kept off the network.
exec chromium "$@" --disable-background-networking --disable-quic --host-resolver-rules='MAP * ~NOTFOUND'
