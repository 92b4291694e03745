package targets

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stampede/internal/spec"
)

// treatment is what stampede does about one of curl's options.
type treatment int

const (
	applied   treatment = iota // it does what it does in curl
	ignored                    // it changes nothing that a server would see
	noted                      // it is a setting of the whole run here
	cautioned                  // the same, and it decides which way the load takes
	rerouting                  // it decides which server gets the load, and is refused unless the run does so itself
	refused
)

type curlOption struct {
	name       string
	takesValue bool
	treatment  treatment
	advice     string
}

// curlOptionGroups lists curl's options. "o|output=" is -o or --output, and takes a value.
var curlOptionGroups = []struct {
	treatment treatment
	options   string
	advice    string
}{
	{applied, `url= :|next X|request= I|head G|get g|globoff path-as-is request-target= proto-default= url-query=
		d|data= data-ascii= data-binary= data-raw= data-urlencode= json= T|upload-file=
		H|header= A|user-agent= e|referer= b|cookie= u|user= oauth2-bearer= compressed
		r|range= C|continue-at= z|time-cond= etag-compare=
		E|cert= key= cacert= cert-type= key-type=`, ""},

	// What curl shows and saves, and how it exits.
	{ignored, `s|silent S|show-error v|verbose i|include show-headers #|progress-bar progress-meter N|buffer styled-output raw
		w|write-out= stderr= trace= trace-ascii= trace-config= trace-ids trace-time libcurl= suppress-connect-headers
		o|output= out-null output-dir= O|remote-name remote-name-all J|remote-header-name R|remote-time D|dump-header=
		create-dirs create-file-mode= clobber skip-existing remove-on-error xattr etag-save= c|cookie-jar= max-filesize=
		f|fail fail-with-body fail-early`, ""},
	// What stampede does anyway, and the tuning of curl's own sockets and caches.
	{ignored, `http1.1 basic q|disable j|junk-session-cookies disallow-username-in-url proto= proto-redir= form-escape
		keepalive keepalive-time= keepalive-cnt= tcp-nodelay tcp-fastopen mptcp happy-eyeballs-timeout-ms= expect100-timeout=
		alpn npn sessionid ssl-sessions= false-start tls-earlydata alt-svc= hsts= egd-file= random-file= metalink
		1|tlsv1 tlsv1.0 tlsv1.1 tlsv1.2 2|sslv2 3|sslv3 ca-native ssl-allow-beast ssl-no-revoke ssl-revoke-best-effort
		proxy-basic`, ""},
	// Those of FTP, SSH, mail and the rest, which curl too ignores for HTTP.
	{ignored, `a|append B|use-ascii l|list-only Q|quote= P|ftp-port= disable-eprt disable-epsv eprt epsv krb= ssl ssl-reqd
		ftp-account= ftp-alternative-to-user= ftp-create-dirs ftp-method= ftp-pasv ftp-pret ftp-skip-pasv-ip
		ftp-ssl ftp-ssl-reqd ftp-ssl-ccc ftp-ssl-ccc-mode= ftp-ssl-control tftp-blksize= tftp-no-options t|telnet-option=
		compressed-ssh hostpubmd5= hostpubsha256= knownhosts= pubkey= ipfs-gateway= upload-flags=
		login-options= mail-auth= mail-from= mail-rcpt= mail-rcpt-allowfails sasl-authzid= sasl-ir`, ""},

	{noted, `k|insecure`, "give stampede -k for that"},
	{noted, `L|location follow`, "give stampede -L for that"},
	{noted, `location-trusted max-redirs= post301 post302 post303`, "stampede's -L follows redirects as a browser does"},
	{noted, `http2 http2-prior-knowledge`, "give stampede --http 2 for that"},
	{noted, `m|max-time= connect-timeout= Y|speed-limit= y|speed-time=`, "give stampede --timeout for that"},
	{noted, `retry= retry-all-errors retry-connrefused retry-delay=`, "give stampede --retry for that"},
	{noted, `retry-max-time=`, "give stampede --deadline for that"},
	{noted, `Z|parallel parallel-immediate parallel-max= parallel-max-host=`, "give stampede -c for that"},
	{noted, `rate=`, "give stampede --rate for that"},
	{noted, `capath=`, "join those certificates into one file, and give stampede --cacert"},
	{noted, `4|ipv4 6|ipv6`, "to use only one of a name's addresses, give stampede --connect-to"},

	{rerouting, `connect-to= resolve= dns-servers= dns-interface= dns-ipv4-addr= dns-ipv6-addr=
		doh-url= doh-insecure doh-cert-status`,
		"give stampede --connect-to HOST:PORT:TO-HOST:TO-PORT for that"},
	{rerouting, `unix-socket=`, "give stampede --unix-socket for that"},
	{rerouting, `abstract-unix-socket=`, "give stampede --unix-socket @NAME for that"},
	{cautioned, `x|proxy= proxy1.0= p|proxytunnel U|proxy-user= noproxy=`,
		"stampede takes its proxy from HTTP_PROXY, HTTPS_PROXY and NO_PROXY"},

	{refused, `F|form= form-string=`,
		"stampede does not build multipart bodies; send a ready one with --data-binary @FILE, and its Content-Type with -H"},
	{refused, `anyauth digest negotiate ntlm ntlm-wb delegation= service-name=`,
		"stampede does not answer a server's challenge; if it takes Basic or a token, use -u alone or --oauth2-bearer"},
	{refused, `aws-sigv4=`, "stampede does not sign requests; use a presigned URL"},
	{refused, `n|netrc netrc-file= netrc-optional`, "stampede does not read .netrc; give the user and password with -u"},
	{refused, `K|config=`, "write that file's options in the command"},
	{refused, `variable=`, adviceOnVariables},
	{refused, `0|http1.0 http0.9 http3 http3-only`, "stampede speaks HTTP/1.1, or HTTP/2 with --http 2; remove it"},
	{refused, `crlf`, "stampede sends a body as it is; convert the file's line ends first"},
	{refused, `tr-encoding`, "stampede reads no compressed Transfer-Encoding; use --compressed"},
	{refused, `ignore-content-length`, "stampede holds every response to its Content-Length; remove it"},
	{refused, `limit-rate=`, "stampede sends and reads at full speed; remove it"},
	{refused, `interface= local-port= ip-tos= vlan-priority=`,
		"stampede leaves its sockets' addresses and priority to the system; remove it"},
	{refused, `haproxy-protocol haproxy-clientip=`,
		"stampede does not speak the PROXY protocol; send the load through the balancer"},
	{refused, `pass=`, adviceOnPassphrase},
	{refused, `engine= ssl-auto-client-cert`,
		"stampede reads a client certificate only from PEM files; name them with --cert and --key"},
	{refused, `cert-status crlfile= pinnedpubkey=`, "stampede checks only a server's chain and name; remove it"},
	{refused, `tlsv1.3 tls-max= ciphers= tls13-ciphers= curves= sigalgs= ech=`,
		"stampede lets the server choose among its own TLS versions and algorithms; remove it"},
	{refused, `tlsauthtype= tlsuser= tlspassword=`,
		"stampede does not speak TLS-SRP; use a client certificate if the server takes one"},
	{refused, `preproxy= socks4= socks4a= socks5= socks5-hostname= socks5-basic socks5-gssapi socks5-gssapi-nec socks5-gssapi-service=
		proxy-anyauth proxy-digest proxy-negotiate proxy-ntlm proxy-service-name= proxy-header= proxy-http2 proxy-http3
		proxy-ca-native proxy-cacert= proxy-capath= proxy-cert= proxy-cert-type= proxy-key= proxy-key-type= proxy-pass=
		proxy-ciphers= proxy-tls13-ciphers= proxy-crlfile= proxy-insecure proxy-pinnedpubkey= proxy-tlsv1
		proxy-ssl-allow-beast proxy-ssl-auto-client-cert proxy-tlsauthtype= proxy-tlspassword= proxy-tlsuser=`,
		"stampede uses only a plain HTTP proxy; name one in HTTP_PROXY or HTTPS_PROXY, as http://user:password@host:port"},
	{refused, `h|help M|manual V|version dump-ca-embed`, "with it curl sends no request; remove it"},
}

const adviceOnVariables = "stampede does not fill in curl's variables; write {{env.NAME}} in a plain option"

var curlLong, curlShort = indexCurlOptions()

func indexCurlOptions() (long map[string]curlOption, short map[rune]curlOption) {
	long, short = map[string]curlOption{}, map[rune]curlOption{}
	for _, group := range curlOptionGroups {
		for entry := range strings.FieldsSeq(group.options) {
			option := curlOption{treatment: group.treatment, advice: group.advice}
			option.name, option.takesValue = strings.CutSuffix(entry, "=")
			if letter, name, hasLetter := strings.Cut(option.name, "|"); hasLetter {
				option.name = name
				short[rune(letter[0])] = option
			}
			long[option.name] = option
		}
	}
	return long, short
}

// findCurlOption looks up a long option. negated is true for the --no-NAME of a switch.
func findCurlOption(name string) (option curlOption, negated bool, err error) {
	if option, known := curlLong[name]; known {
		return option, false, nil
	}
	if option, known := curlLong[strings.TrimPrefix(name, "no-")]; known && !option.takesValue {
		return option, true, nil
	}
	if _, known := curlLong[strings.TrimPrefix(name, "expand-")]; known {
		return curlOption{name: name, treatment: refused, advice: adviceOnVariables}, false, nil
	}
	advice := "check its spelling against curl --help all, or remove it"
	if nearest := spec.Nearest(name, slices.Sorted(maps.Keys(curlLong))); nearest != "" {
		advice = "did you mean --" + nearest + "?"
	}
	return option, false, fmt.Errorf("%.30q is not an option of curl that stampede knows; %s", "--"+name, advice)
}
