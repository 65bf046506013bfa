package partcomb;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.apache.hadoop.util.Progressable;

/**
 * Writes a boosted task's blocks of finished lines through TextOutputFormat, which names and compresses the file.
 *
 * <p>Each value goes to the stock writer as if it were one line, so it must lack its last line feed. Keys are ignored.
 */
public final class BlockOutputFormat extends FileOutputFormat<BytesWritable, BytesWritable> {
    @Override
    public RecordWriter<BytesWritable, BytesWritable> getRecordWriter(
            FileSystem fileSystem, JobConf job, String name, Progressable progress) throws IOException {
        return new BlockWriter(new TextOutputFormat<Text, NullWritable>().getRecordWriter(fileSystem, job, name, progress));
    }

    private static final class BlockWriter implements RecordWriter<BytesWritable, BytesWritable> {
        private final RecordWriter<Text, NullWritable> stock;
        private final Text lines = new Text();

        BlockWriter(RecordWriter<Text, NullWritable> stock) {
            this.stock = stock;
        }

        @Override
        public void write(BytesWritable key, BytesWritable block) throws IOException {
            lines.set(block.getBytes(), 0, block.getLength());
            stock.write(lines, NullWritable.get());
        }

        @Override
        public void close(Reporter reporter) throws IOException {
            stock.close(reporter);
        }
    }
}
