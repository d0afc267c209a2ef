package kuntur.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import kuntur.classad.ClassAd;
import kuntur.classad.format.AdFormat;
import kuntur.classad.format.AdWriter;

/** Serializes records as JSON, with ads in the format of {@code condor_q -json}. */
public final class JsonSerialization {
  public static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .registerModule(new SimpleModule().addSerializer(ClassAd.class, new AdSerializer()));

  /** Marks a response that its handler has already written in another format. */
  public enum ResponseAlreadySent {
    ALREADY
  }

  private JsonSerialization() {}

  public static void sendJson(Context http, Object response) {
    if (response == ResponseAlreadySent.ALREADY) {
      return;
    }
    // A page of complete ads can be tens of megabytes, so it is streamed.
    Writer out = new OutputStreamWriter(http.contentType("application/json").outputStream(), UTF_8);
    try {
      MAPPER
          .writer()
          .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
          .without(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)
          .writeValue(out, response);
      out.append('\n').flush();
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    } catch (IOException _) {
      // The client has disconnected.
    }
  }

  private static final class AdSerializer extends JsonSerializer<ClassAd> {
    @Override
    public void serialize(ClassAd ad, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeRawValue(AdWriter.toText(ad, AdFormat.JSON_LINES).strip());
    }
  }
}
