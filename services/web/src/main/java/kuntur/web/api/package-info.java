/**
 * The REST API under {@code /api/v1}. {@link kuntur.web.api.RestApi} has the table of endpoints,
 * from which the OpenAPI document is generated. Each request runs on its own platform thread.
 */
@NullMarked
package kuntur.web.api;

import org.jspecify.annotations.NullMarked;
