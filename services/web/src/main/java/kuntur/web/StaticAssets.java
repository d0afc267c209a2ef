package kuntur.web;

import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Pattern;
import kuntur.web.api.ApiException;

/** Serves the web page's files and its JavaScript libraries from the jars. */
final class StaticAssets {
  private static final String LIT_DIRECTORY = "/META-INF/resources/_static/lit-html/3.3.3/";
  private static final Map<String, String> LIBRARY_RESOURCES =
      Map.of(
          "/lib/echarts.js", "/META-INF/resources/_static/echarts/6.0.0/dist/echarts.esm.min.js",
          "/lib/lit-html.js", LIT_DIRECTORY + "lit-html.js",
          "/lib/directive.js", LIT_DIRECTORY + "directive.js",
          "/lib/directive-helpers.js", LIT_DIRECTORY + "directive-helpers.js",
          "/lib/directives/repeat.js", LIT_DIRECTORY + "directives/repeat.js");
  private static final Map<String, String> MEDIA_TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
  private static final Pattern PAGE_FILE_PATTERN = Pattern.compile("/[a-z-]+\\.(js|css|svg)");

  private StaticAssets() {}

  static void serveAsset(Context http) throws IOException {
    String library = LIBRARY_RESOURCES.get(http.path());
    if (library != null) {
      sendResource(http.header("Cache-Control", "private, max-age=86400"), library);
    } else if (PAGE_FILE_PATTERN.matcher(http.path()).matches()) {
      sendResource(http, "page" + http.path());
    } else {
      sendResource(http, "page/index.html");
    }
  }

  static void serveLoginRequiredPage(Context http) throws IOException {
    sendResource(
        http.status(HttpStatus.UNAUTHORIZED).header("WWW-Authenticate", "Bearer"),
        "page/locked.html");
  }

  private static void sendResource(Context http, String resource) throws IOException {
    try (InputStream content = StaticAssets.class.getResourceAsStream(resource)) {
      if (content == null) {
        throw new ApiException(HttpStatus.NOT_FOUND, "there is no such file");
      }
      http.contentType(
              MEDIA_TYPES.get(resource.substring(resource.lastIndexOf('.') + 1))
                  + "; charset=utf-8")
          .result(content.readAllBytes());
    }
  }
}
