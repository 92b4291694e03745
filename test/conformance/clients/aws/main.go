// Command aws makes one call, always a POST, with the AWS SDK at its defaults.
// Built with classic.mod, it has the SDK's earlier rules.
package main

import (
	"context"
	"os"

	"github.com/aws/aws-sdk-go-v2/service/sts"
)

func main() {
	client := sts.New(sts.Options{Region: "us-east-1", BaseEndpoint: new(os.Getenv("STAMPEDE_URL"))})
	_, _ = client.GetCallerIdentity(context.Background(), &sts.GetCallerIdentityInput{})
}
