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
	noted                      // it is ignored with a note, because in stampede it is a setting of the whole run
	cautioned                  // it is ignored with a caution, because it would change the route that the load takes
	rerouting                  // it would change which server gets the load, so it is refused unless the run reroutes too
	refused                    // it is an error
)

type curlOption struct {
	name       string
	takesValue bool
	treatment  treatment
	advice     string
}

func (o curlOption) ignoredMessage() string {
	return "curl's --" + o.name + " is ignored in a targets file; " + o.advice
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

	{noted, `k|insecure`, "to skip certificate checks, run stampede with -k"},
	{noted, `L|location follow`, "to follow redirects, run stampede with -L"},
	{noted, `location-trusted max-redirs= post301 post302 post303`, "with -L, stampede follows redirects as a browser does"},
	{noted, `http2 http2-prior-knowledge`, "to use HTTP/2, run stampede with --http 2"},
	{noted, `m|max-time= connect-timeout= Y|speed-limit= y|speed-time=`,
		"to limit each attempt's time, run stampede with --timeout"},
	{noted, `retry= retry-all-errors retry-connrefused retry-delay=`, "to retry, run stampede with --retry"},
	{noted, `retry-max-time=`, "to limit the time of a call and its retries, run stampede with --deadline"},
	{noted, `Z|parallel parallel-immediate parallel-max= parallel-max-host=`, "to set the concurrency, run stampede with -c"},
	{noted, `rate=`, "to set the rate, run stampede with --rate"},
	{noted, `capath=`, "join those certificates into one file, and run stampede with --cacert FILE"},
	{noted, `4|ipv4 6|ipv6`, "to use only one of a name's addresses, run stampede with --connect-to"},

	{rerouting, `connect-to= resolve= dns-servers= dns-interface= dns-ipv4-addr= dns-ipv6-addr=
		doh-url= doh-insecure doh-cert-status`,
		"run stampede with --connect-to HOST:PORT:TO-HOST:TO-PORT"},
	{rerouting, `unix-socket=`, "run stampede with --unix-socket PATH"},
	{rerouting, `abstract-unix-socket=`, "run stampede with --unix-socket @NAME"},
	{cautioned, `x|proxy= proxy1.0= p|proxytunnel U|proxy-user= noproxy=`,
		"stampede takes its proxy from HTTP_PROXY, HTTPS_PROXY and NO_PROXY"},

	{refused, `F|form= form-string=`,
		"stampede does not build multipart bodies; " +
			"save a complete one to a file, send it with --data-binary @FILE, and give its Content-Type with -H"},
	{refused, `anyauth digest negotiate ntlm ntlm-wb delegation= service-name=`,
		"stampede does not respond to authentication challenges; " +
			"if the server accepts Basic authentication or a token, use -u by itself or --oauth2-bearer"},
	{refused, `aws-sigv4=`, "stampede does not sign requests; use a presigned URL"},
	{refused, `n|netrc netrc-file= netrc-optional`, "stampede does not read .netrc; give the user and password with -u"},
	{refused, `K|config=`, "stampede does not read curl's config files; write that file's options in the command"},
	{refused, `variable=`, adviceOnVariables},
	{refused, `0|http1.0 http0.9 http3 http3-only`, "stampede speaks HTTP/1.1, or HTTP/2 with --http 2; remove the option"},
	{refused, `crlf`, "stampede sends a body as it is; convert the file's line ends first"},
	{refused, `tr-encoding`, "stampede cannot decode a compressed Transfer-Encoding; use --compressed"},
	{refused, `ignore-content-length`, "stampede always checks a response against its Content-Length; remove the option"},
	{refused, `limit-rate=`, "stampede sends and reads at full speed; remove the option"},
	{refused, `interface= local-port= ip-tos= vlan-priority=`,
		"stampede lets the system choose each socket's local address and priority; remove the option"},
	{refused, `haproxy-protocol haproxy-clientip=`,
		"stampede does not speak the PROXY protocol; send the load through the load balancer"},
	{refused, `pass=`, adviceOnPassphrase},
	{refused, `engine= ssl-auto-client-cert`,
		"stampede reads a client certificate only from PEM files; name them with --cert and --key"},
	{refused, `cert-status crlfile= pinnedpubkey=`,
		"stampede checks only a certificate's chain and host name; remove the option"},
	{refused, `tlsv1.3 tls-max= ciphers= tls13-ciphers= curves= sigalgs= ech=`,
		"stampede has no setting for TLS versions or algorithms; remove the option"},
	{refused, `tlsauthtype= tlsuser= tlspassword=`,
		"stampede does not speak TLS-SRP; use a client certificate if the server accepts one"},
	{refused, `preproxy= socks4= socks4a= socks5= socks5-hostname=
		socks5-basic socks5-gssapi socks5-gssapi-nec socks5-gssapi-service=
		proxy-anyauth proxy-digest proxy-negotiate proxy-ntlm proxy-service-name= proxy-header= proxy-http2 proxy-http3
		proxy-ca-native proxy-cacert= proxy-capath= proxy-cert= proxy-cert-type= proxy-key= proxy-key-type= proxy-pass=
		proxy-ciphers= proxy-tls13-ciphers= proxy-crlfile= proxy-insecure proxy-pinnedpubkey= proxy-tlsv1
		proxy-ssl-allow-beast proxy-ssl-auto-client-cert proxy-tlsauthtype= proxy-tlspassword= proxy-tlsuser=`,
		"stampede uses only a plain HTTP proxy; name one in HTTP_PROXY or HTTPS_PROXY, as http://user:password@host:port"},
	{refused, `h|help M|manual V|version dump-ca-embed`,
		"it makes curl print information and send no request; remove the option"},
}

const adviceOnVariables = "stampede does not fill in curl's variables; write {{env.NAME}} in an ordinary option, such as --data"

// curlLong holds the options by name, and curlShort those that have a letter by that letter.
var curlLong, curlShort = indexCurlOptions()

func indexCurlOptions() (long map[string]curlOption, short map[rune]curlOption) {
	long = map[string]curlOption{}
	short = map[rune]curlOption{}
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
	return curlOption{}, false, fmt.Errorf("%.30q is not an option of curl that stampede knows; %s", "--"+name, advice)
}
