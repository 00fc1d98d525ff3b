// Real calls with Java's own HttpClient at its defaults, which offer an upgrade to HTTP/2: java Calls.java URL

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

public class Calls {
    public static void main(String[] arguments) throws Exception {
        String url = arguments[0];
        expect(HttpRequest.newBuilder(URI.create(url + "/v1/critical-value?distribution=t&df=14")), 200, "2.14478668");

        String tests = "{\"method\": \"bh\", \"p_values\": [0.01, 0.04, 0.9]}";
        expect(post(url + "/v1/multiple-testing/adjust", tests), 200, "\"rejected\":[true,false,false]");
        expect(post(url + "/v1/multiple-testing/adjust", tests + " ".repeat(1_000_000)), 200, "\"n_rejected\":1");
        expect(post(url + "/v1/regression/ridge", "{\"x\": [[1], [2]], \"y\": [1]}"), 422, "\"pointer\":\"/y\"");
        System.out.println("Java's HttpClient works.");
    }

    static HttpRequest.Builder post(String url, String json) {
        return HttpRequest.newBuilder(URI.create(url))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json));
    }

    static void expect(HttpRequest.Builder request, int status, String text) throws Exception {
        HttpResponse<String> response = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != status || !response.body().contains(text)) {
            throw new AssertionError(response.statusCode() + " " + response.body());
        }
    }
}
