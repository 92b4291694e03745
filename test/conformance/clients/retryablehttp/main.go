// Command retryablehttp makes one call with go-retryablehttp at its defaults.
package main

import (
	"os"

	"github.com/hashicorp/go-retryablehttp"
)

func main() {
	if request, err := retryablehttp.NewRequest(os.Getenv("STAMPEDE_METHOD"), os.Getenv("STAMPEDE_URL"), nil); err == nil {
		_, _ = retryablehttp.NewClient().Do(request)
	}
}
