package main

import (
	"fmt"

	"stampede/internal/testkit"
)

const nginxConfig = `
daemon off;
master_process off;
worker_rlimit_nofile 16384;
pid %[1]s/nginx.pid;
events { worker_connections 16000; }
http {
  access_log off;
  keepalive_requests 1000000000;
  client_body_temp_path %[1]s;
  proxy_temp_path %[1]s;
  fastcgi_temp_path %[1]s;
  uwsgi_temp_path %[1]s;
  scgi_temp_path %[1]s;
  server {
    listen %[2]s backlog=4096;
    listen %[3]s ssl http2 backlog=4096;
    ssl_certificate %[1]s/api.pem; ssl_certificate_key %[1]s/api.pem;
    location /large { root %[1]s; sendfile on; }
    location / { return 200 "ok\n"; }
    location /down { return 503 "down\n"; }
  }
}
`

// nginx starts one worker on the server's core, and returns its URL.
func (r *rig) nginx() string { return r.nginxOn(serverCore) }

func (r *rig) nginxOn(core string) string {
	r.need("nginx")
	address, secure := freeAddress(), freeAddress()
	r.secureURL = "https://" + secure
	r.file("api.pem", testkit.Certificate())
	config := r.file("nginx.conf", fmt.Sprintf(nginxConfig, r.dir, address, secure))
	r.start(address, pinned(core, "nginx", "-e", "stderr", "-c", config))
	return "http://" + address
}
