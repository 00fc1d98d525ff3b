// Real calls through the generated Go client: go run . URL
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"calls/statbook"
)

func must[T any](value T, _ any, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(actual, expected float64) {
	if math.Abs(actual/expected-1) > 1e-9 {
		panic(fmt.Sprintf("got %v, want %v", actual, expected))
	}
}

func main() {
	configuration := statbook.NewConfiguration()
	configuration.Servers = statbook.ServerConfigurations{{URL: os.Args[1]}}
	client, ctx := statbook.NewAPIClient(configuration), context.Background()

	near(*must(client.TablesAPI.GetTable(ctx, "t").Execute()).Values[0][2], 12.706204736174694)
	lookup := client.LookupsAPI.CriticalValue(ctx).Distribution("t").Df(math.Inf(1))
	near(must(lookup.Execute()).CriticalValue, 1.959963984540054)
	near(must(lookup.Alpha(1e-50).Execute()).CriticalValue, 14.979477571624336)

	tests := statbook.AdjustRequest{Method: "bh", PValues: []float64{0.01, 0.04, 0.9}}
	near(must(client.TestingAPI.Adjust(ctx).AdjustRequest(tests).Execute()).AdjustedPValues[1], 0.06)

	request := statbook.NewRidgeRequest()
	request.X, request.Y = [][]float64{{1}, {2}, {3}, {4}}, []float64{3, 5, 7, 9}
	request.SetPenalty(0)
	fit := must(client.RegressionAPI.FitRidge(ctx).RidgeRequest(*request).Execute())
	rows := statbook.PredictRequest{Model: fit.Model, X: [][]float64{{10}}}
	near(*must(client.RegressionAPI.Predict(ctx).PredictRequest(rows).Execute()).Predictions[0].Values[0], 21)

	request.Y = []float64{1}
	_, _, err := client.RegressionAPI.FitRidge(ctx).RidgeRequest(*request).Execute()
	var refusal *statbook.GenericOpenAPIError
	if !errors.As(err, &refusal) || refusal.Model().(statbook.Problem).Errors[0].GetPointer() != "/y" {
		panic(err)
	}
	fmt.Println("The Go client works.")
}
