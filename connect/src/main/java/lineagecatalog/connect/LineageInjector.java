package lineagecatalog.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.transforms.Transformation;

/**
 * Adds the headers origin.timestamp and trace.id, the name-based UUID of "topic:key", where a record has none.
 *
 * <p>It never looks at the value, so a tombstone gets the trace id of the row that it deletes.
 */
public final class LineageInjector<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
    private static final String TIMESTAMP = "origin.timestamp";
    private static final String TRACE_ID = "trace.id";
    private static final String KEY_FIELD = "key.field";
    private static final ConfigDef CONFIG = new ConfigDef().define(
            KEY_FIELD, ConfigDef.Type.STRING, "", ConfigDef.Importance.MEDIUM,
            "The field of a Struct or Map key that identifies the row. A key without it is used whole.");

    private String keyField = "";

    @Override
    public void configure(Map<String, ?> settings) {
        keyField = Objects.toString(CONFIG.parse(settings).get(KEY_FIELD), "");
    }

    @Override
    public R apply(R record) {
        Headers headers = record.headers().duplicate();
        if (headers.lastWithName(TIMESTAMP) == null) {
            Long time = record.timestamp();
            headers.addString(TIMESTAMP, Long.toString(time == null ? System.currentTimeMillis() : time));
        }
        if (headers.lastWithName(TRACE_ID) == null) {
            headers.addString(TRACE_ID, traceId(record.topic(), identity(record.key())).toString());
        }
        return record.newRecord(record.topic(), record.kafkaPartition(), record.keySchema(), record.key(),
                record.valueSchema(), record.value(), record.timestamp(), headers);
    }

    private Object identity(Object key) {
        Object field = null;
        if (key instanceof Struct && ((Struct) key).schema().field(keyField) != null) {
            field = ((Struct) key).get(keyField);
        } else if (key instanceof Map) {
            field = ((Map<?, ?>) key).get(keyField);
        }
        return field == null ? key : field;
    }

    /** Records with no key have nothing in common, so each gets a trace of its own. */
    private static UUID traceId(String topic, Object key) {
        if (key == null) {
            return UUID.randomUUID();
        }
        ByteArrayOutputStream name = new ByteArrayOutputStream();
        name.writeBytes((topic + ":").getBytes(UTF_8));
        write(key, name);
        return UUID.nameUUIDFromBytes(name.toByteArray());
    }

    /** Equal keys must give equal bytes on every worker, which toString does not for arrays, maps and dates. */
    private static void write(Object key, ByteArrayOutputStream name) {
        List<Object> parts = parts(key);
        if (parts != null) {
            for (int index = 0; index < parts.size(); index++) {
                if (index > 0) {
                    name.write(',');
                }
                write(parts.get(index), name);
            }
        } else if (key instanceof byte[]) {
            name.writeBytes((byte[]) key);
        } else if (key instanceof ByteBuffer) {
            byte[] bytes = new byte[((ByteBuffer) key).remaining()];
            ((ByteBuffer) key).duplicate().get(bytes);
            name.writeBytes(bytes);
        } else {
            name.writeBytes(text(key).getBytes(UTF_8));
        }
    }

    /** The values in a key that has several, or null. */
    private static List<Object> parts(Object key) {
        List<Object> parts = new ArrayList<>();
        if (key instanceof Struct) {
            ((Struct) key).schema().fields().forEach(field -> parts.add(((Struct) key).get(field)));
        } else if (key instanceof Map) {
            ((Map<?, ?>) key).entrySet().stream()
                    .sorted(Comparator.comparing(entry -> String.valueOf(entry.getKey())))
                    .forEach(entry -> parts.add(entry.getValue()));
        } else if (key instanceof Collection) {
            parts.addAll((Collection<?>) key);
        } else {
            return null;
        }
        return parts;
    }

    private static String text(Object value) {
        if (value instanceof Date) {
            return Long.toString(((Date) value).getTime());
        }
        return value instanceof BigDecimal ? ((BigDecimal) value).toPlainString() : String.valueOf(value);
    }

    @Override
    public ConfigDef config() {
        return CONFIG;
    }

    @Override
    public String version() {
        return Objects.toString(LineageInjector.class.getPackage().getImplementationVersion(), "unknown");
    }

    @Override
    public void close() {
    }
}
