package partcomb;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.SplittableCompressionCodec;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobConfigurable;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;

/**
 * Hands a boosted task the bytes of TextInputFormat's splits, in large blocks.
 *
 * <p>The stock reader finds where each split's lines start and end. The task cuts the bytes into lines.
 * A record's key is one byte, which says what its value holds. src/task/boosted/adapter.rs has the same numbers.
 */
public final class BlockInputFormat implements InputFormat<BytesWritable, BytesWritable>, JobConfigurable {
    private static final byte[] START_OF_FILE = {0};
    private static final byte[] BYTES = {1};
    private static final byte[] LINE = {2};
    private static final int BLOCK_SIZE = 256 << 10;

    private final TextInputFormat stock = new TextInputFormat();

    @Override
    public void configure(JobConf job) {
        stock.configure(job);
    }

    @Override
    public InputSplit[] getSplits(JobConf job, int wanted) throws IOException {
        return stock.getSplits(job, wanted);
    }

    @Override
    public RecordReader<BytesWritable, BytesWritable> getRecordReader(InputSplit generic, JobConf job, Reporter reporter)
            throws IOException {
        FileSplit split = (FileSplit) generic;
        Path path = split.getPath();
        CompressionCodec codec = new CompressionCodecFactory(job).getCodec(path);
        // In these cases only the stock reader can tell which records belong to the split.
        boolean hasDelimiter = job.get("textinputformat.record.delimiter") != null;
        if (codec instanceof SplittableCompressionCodec
                || hasDelimiter
                || job.get("mapreduce.input.linerecordreader.line.maxlength") != null) {
            return new LineReader(stock.getRecordReader(split, job, reporter), hasDelimiter);
        }
        reporter.setStatus(split.toString());
        long start = split.getStart() == 0 ? 0 : lineStartAfter(path, split.getStart(), job);
        long length = Long.MAX_VALUE;
        if (codec == null && split.getLength() > 0) {
            length = lineStartAfter(path, split.getStart() + split.getLength(), job) - start;
        }
        FSDataInputStream file = path.getFileSystem(job).open(path);
        if (start > 0 && length > 0) {
            file.seek(start);
        }
        InputStream bytes = codec == null ? file : codec.createInputStream(file);
        return new BlockReader(split, file, bytes, length);
    }

    /** Where the stock reader would start, for a split that starts at this offset. */
    private long lineStartAfter(Path path, long offset, JobConf job) throws IOException {
        FileSplit probe = new FileSplit(path, offset, 1, (String[]) null);
        RecordReader<LongWritable, Text> reader = stock.getRecordReader(probe, job, Reporter.NULL);
        try {
            return reader.getPos();
        } finally {
            reader.close();
        }
    }

    private abstract static class BytesReader implements RecordReader<BytesWritable, BytesWritable> {
        @Override
        public BytesWritable createKey() {
            return new BytesWritable();
        }

        @Override
        public BytesWritable createValue() {
            return new BytesWritable();
        }
    }

    private static final class BlockReader extends BytesReader {
        private final FileSplit split;
        private final FSDataInputStream file;
        private final InputStream bytes;
        private long bytesLeft;
        private byte[] kind;

        BlockReader(FileSplit split, FSDataInputStream file, InputStream bytes, long length) {
            this.split = split;
            this.file = file;
            this.bytes = bytes;
            bytesLeft = length;
            kind = split.getStart() == 0 ? START_OF_FILE : BYTES;
        }

        @Override
        public boolean next(BytesWritable key, BytesWritable block) throws IOException {
            int wanted = (int) Math.min(bytesLeft, BLOCK_SIZE);
            block.setSize(wanted);
            int size = 0;
            while (size < wanted) {
                int count = bytes.read(block.getBytes(), size, wanted - size);
                if (count <= 0) {
                    break;
                }
                size += count;
            }
            bytesLeft = size < wanted ? 0 : bytesLeft - size;
            block.setSize(size);
            key.set(kind, 0, 1);
            kind = BYTES;
            return size > 0;
        }

        @Override
        public long getPos() throws IOException {
            return file.getPos();
        }

        @Override
        public float getProgress() throws IOException {
            float share = (getPos() - split.getStart()) / (float) Math.max(1, split.getLength());
            return Math.max(0, Math.min(1, share));
        }

        @Override
        public void close() throws IOException {
            bytes.close();
        }
    }

    private static final class LineReader extends BytesReader {
        private final RecordReader<LongWritable, Text> lines;
        private final LongWritable offset = new LongWritable();
        private final Text line = new Text();
        /** Under a delimiter of the user's, a record may hold line ends, so each must go alone. */
        private final boolean sendsEachAlone;
        private boolean hasEnded;

        LineReader(RecordReader<LongWritable, Text> lines, boolean sendsEachAlone) {
            this.lines = lines;
            this.sendsEachAlone = sendsEachAlone;
        }

        @Override
        public boolean next(BytesWritable key, BytesWritable value) throws IOException {
            if (!readLine()) {
                return false;
            }
            if (sendsEachAlone) {
                key.set(LINE, 0, 1);
                value.set(line.getBytes(), 0, line.getLength());
                return true;
            }
            key.set(BYTES, 0, 1);
            value.setSize(0);
            do {
                int start = value.getLength();
                value.setSize(start + line.getLength() + 1);
                System.arraycopy(line.getBytes(), 0, value.getBytes(), start, line.getLength());
                value.getBytes()[value.getLength() - 1] = '\n';
            } while (value.getLength() < BLOCK_SIZE && readLine());
            return true;
        }

        private boolean readLine() throws IOException {
            hasEnded = hasEnded || !lines.next(offset, line);
            return !hasEnded;
        }

        @Override
        public long getPos() throws IOException {
            return lines.getPos();
        }

        @Override
        public float getProgress() throws IOException {
            return lines.getProgress();
        }

        @Override
        public void close() throws IOException {
            lines.close();
        }
    }
}
