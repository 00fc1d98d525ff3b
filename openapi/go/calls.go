// Real calls through the generated Go client: go run . URL FILE
package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"calls/statbook"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func answer[T any](value T, _ any, err error) T {
	return must(value, err)
}

func throughJSON[T any](value any) (result T) {
	err := json.Unmarshal(must(json.Marshal(value)), &result)
	return must(result, err)
}

func expect(actual, expected float64) {
	if !(math.Abs(actual/expected-1) < 1e-9) {
		panic(fmt.Sprintf("%v is not %v", actual, expected))
	}
}

func main() {
	configuration := statbook.NewConfiguration()
	configuration.Servers = statbook.ServerConfigurations{{URL: os.Args[1]}}
	client, ctx := statbook.NewAPIClient(configuration), context.Background()

	lookup := client.LookupsAPI.CriticalValue(ctx).Distribution("t").Df(math.Inf(1)).Alpha(1e-50)
	expect(answer(lookup.Execute()).GetCriticalValue(), 14.979477571624336)

	// The file ends in a total that doesn't add up, so the service asks what to do with that row.
	request := statbook.RidgeRequest{Targets: []string{"sales"}, Include: []string{"uncertainty"}}
	request.SetFile(base64.StdEncoding.EncodeToString(must(os.ReadFile(os.Args[2]))))
	request.SetPenalty(0)
	fit, _, err := client.RegressionAPI.FitRidge(ctx).RidgeRequest(request).Execute()
	var refusal *statbook.GenericOpenAPIError
	if errors.As(err, &refusal) {
		if problem, ok := refusal.Model().(statbook.Problem); ok && problem.Code == "doubtful_rows" {
			leavesOut := func(remedy statbook.Remedy) bool { return remedy.Fields["exclude_rows"] != nil }
			fields := must(request.ToMap())
			maps.Copy(fields, problem.Remedies[slices.IndexFunc(problem.Remedies, leavesOut)].Fields)
			fit, _, err = client.RegressionAPI.FitRidge(ctx).RidgeRequest(throughJSON[statbook.RidgeRequest](fields)).Execute()
		}
	}

	// The model is stored as JSON text, and predicts after it has been read back.
	rows := statbook.PredictRequest{Model: throughJSON[statbook.Model](must(fit, err).Model), X: [][]float64{{10}}}
	expect(*answer(client.RegressionAPI.Predict(ctx).PredictRequest(rows).Execute()).Predictions[0].Values[0], 21)
	fmt.Println("The Go client works.")
}
