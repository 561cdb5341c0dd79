# conda-forge's OpenSearch, with the official image's user, folder and settings from variables.
FROM senserank-stand-in-base
COPY --chown=1000:1000 distribution /usr/share/opensearch
COPY env /opt/conda
ENV OPENSEARCH_HOME=/usr/share/opensearch \
    OPENSEARCH_JAVA_HOME=/opt/conda/lib/jvm \
    OPENSEARCH_PATH_CONF=/usr/share/opensearch/config
USER 1000
CMD ["/usr/share/opensearch/bin/opensearch"]
