# conda-forge's Redis. Like the official image, it answers other containers without a password.
FROM senserank-stand-in-base
COPY env /opt/conda
ENV PATH=/opt/conda/bin:$PATH
USER 999
ENTRYPOINT ["sh", "-c", "exec \"$@\" --protected-mode no", "sh"]
CMD ["redis-server"]
