// Real calls through the generated Java client: java Calls URL FILE

import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import statbook.ApiClient;
import statbook.ApiException;
import statbook.api.LookupsApi;
import statbook.api.RegressionApi;
import statbook.model.Model;
import statbook.model.PredictRequest;
import statbook.model.Problem;
import statbook.model.Remedy;
import statbook.model.RidgeRequest;
import statbook.model.RidgeResult;

public class Calls {
    public static void main(String[] arguments) throws Exception {
        ApiClient client = new ApiClient();
        client.updateBaseUri(arguments[0]);
        ObjectMapper json = client.getObjectMapper();
        RegressionApi regression = new RegressionApi(client);

        // A look-up names only the parameters that it needs.
        var lookup = LookupsApi.APICriticalValueRequest.newBuilder()
            .distribution("t").df(Double.POSITIVE_INFINITY).alpha(1e-50).build();
        expect(new LookupsApi(client).criticalValue(lookup).getCriticalValue(), 14.979477571624336);

        // The file ends in a total that doesn't add up, so the service asks what to do with that row.
        RidgeRequest request = new RidgeRequest()
            ._file(Files.readAllBytes(Path.of(arguments[1])))
            .targets(List.of("sales"))
            .penalty(0.0)
            .addIncludeItem(RidgeRequest.IncludeEnum.uncertainty);
        RidgeResult fit;
        try {
            fit = regression.fitRidge(request);
        } catch (ApiException refusal) {
            Problem problem = json.readValue(refusal.getResponseBody(), Problem.class);
            if (!problem.getCode().equals("doubtful_rows")) throw refusal;
            Remedy leaveOut = problem.getRemedies().stream()
                .filter(remedy -> remedy.getFields().containsKey("exclude_rows")).findFirst().orElseThrow();
            fit = regression.fitRidge(json.updateValue(request, leaveOut.getFields()));
        }

        // The model is stored as JSON text, and predicts after it has been read back.
        Model model = json.readValue(json.writeValueAsString(fit.getModel()), Model.class);
        PredictRequest rows = new PredictRequest().model(model).addRecordsItem(Map.of("staff", 10));
        expect(regression.predict(rows).getPredictions().get(0).getValues().get(0), 21);
        System.out.println("The Java client works.");
    }

    static void expect(double actual, double expected) {
        if (!(Math.abs(actual / expected - 1) < 1e-9)) throw new AssertionError(actual + " is not " + expected);
    }
}
