// Real calls through the generated C# client: dotnet calls.dll URL FILE

using System.Text.Json;
using Microsoft.Extensions.DependencyInjection;
using Statbook.Api;
using Statbook.Client;
using Statbook.Extensions;
using Statbook.Model;

var services = new ServiceCollection();
services.AddApi(options => options.AddApiHttpClients(client => client.BaseAddress = new Uri(args[0])));
var provider = services.BuildServiceProvider();
var regression = provider.GetRequiredService<IRegressionApi>();
var json = provider.GetRequiredService<JsonSerializerOptionsProvider>().Options;

var answer = await provider.GetRequiredService<ILookupsApi>().CriticalValueAsync("t", df: 1e30, alpha: 1e-50);
Expect(answer.Ok()!.VarCriticalValue, 14.979477571624336);

var catalogue = await provider.GetRequiredService<ITablesApi>().ListTablesAsync();
if (!catalogue.Ok()!.Tables.Any(table => table.Name == "t")) throw new Exception(catalogue.RawContent);

// The file ends in a total that doesn't add up, so the service asks what to do with that row.
var request = new RidgeRequest
{
    File = File.ReadAllBytes(args[1]),
    Targets = ["sales"],
    Penalty = 0,
    Include = [RidgeRequest.IncludeEnum.uncertainty],
};
var fit = await regression.FitRidgeAsync(request);
if (fit.TryUnprocessableContent(out var problem) && problem.Code == "doubtful_rows")
{
    var fields = JsonSerializer.SerializeToNode(request, json)!;
    foreach (var (name, value) in problem.Remedies.First(remedy => remedy.Fields.ContainsKey("exclude_rows")).Fields)
        fields[name] = JsonSerializer.SerializeToNode(value);
    fit = await regression.FitRidgeAsync(fields.Deserialize<RidgeRequest>(json)!);
}

// The model is stored as JSON text, and predicts after it has been read back.
var stored = JsonSerializer.Serialize(fit.Ok()?.Model ?? throw new Exception(fit.RawContent), json);
var predicted = await regression.PredictAsync(new PredictRequest(JsonSerializer.Deserialize<Model>(stored, json)!) { X = [[10]] });
Expect(predicted.Ok()!.Predictions[0].Values[0], 21);
Console.WriteLine("The C# client works.");

static void Expect(double? actual, double expected)
{
    if (!(Math.Abs((actual ?? 0) / expected - 1) < 1e-9)) throw new Exception($"{actual} is not {expected}");
}
